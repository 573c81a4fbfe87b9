package dev.tenon.jobs.kafka.connector;

import dev.tenon.jobs.kafka.format.RecordEncoder;
import dev.tenon.jobs.kafka.sink.TopicOutput;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A topic that is written.
 *
 * @param inputs the part whose rows it gets, if there is one
 */
public record WrittenTopic(
    String topic,
    String place,
    TopicOutput.Kind kind,
    List<String> inputs,
    Map<String, String> aspects,
    @Nullable RecordEncoder encoder) {
  /** What the bytes of its records depend on. A registry's ids join it once they are known. */
  public Map<String, String> definition() {
    Map<String, String> all = new LinkedHashMap<>(new TreeMap<>(aspects));
    if (encoder != null) {
      all.putAll(encoder.identity());
    }
    return all;
  }
}
