package dev.tenon.jobs.kafka.options;

import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.RecordFormat;
import org.jspecify.annotations.Nullable;

/**
 * A topic to write.
 *
 * @param avroSchema the text of its {@code .avsc} file, if it names one
 */
public record TopicTarget(
    String table, String place, String topic, RecordFormat format, @Nullable String avroSchema)
    implements Output {
  @Override
  public String connector() {
    return KafkaSyntax.NAME;
  }

  @Override
  public String target() {
    return "topic " + topic;
  }

  @Override
  public String location() {
    return "the topic " + topic;
  }

  @Override
  public boolean isAtomic() {
    return true;
  }

  @Override
  public boolean asksForCheckpoints() {
    return true;
  }
}
