package dev.tenon.jobs.kafka.options;

import dev.tenon.jobs.pipeline.IdleTimeouts;
import dev.tenon.jobs.pipeline.RecordFormat;
import dev.tenon.jobs.pipeline.Source;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.operators.plan.StoredIdentity;
import dev.tenon.schemas.Column;
import java.io.Serializable;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table read from a topic: a changing table if it has a key, otherwise a log.
 *
 * @param avroSchema the text of its {@code .avsc} file, if it names one
 * @param columns its declared columns; empty if the Avro schema gives them
 * @param lateness how far out of order one partition may be
 * @param silence its own {@code idle-after}; null for the pipeline's rules
 * @param start "earliest", "latest" or the text of a time; null if the pipeline does not say
 * @param zone where zoneless times are, when they meet zoned ones
 */
public record KafkaTable(
    String topic,
    RecordFormat format,
    @Nullable String avroSchema,
    List<Column> columns,
    List<String> key,
    @Nullable String time,
    Duration lateness,
    @Nullable IdleTimeouts silence,
    @Nullable String start,
    SourceFilter filter,
    @Nullable ZoneId zone)
    implements Source, Serializable {

  @Override
  public boolean isEndless() {
    return filter.asOf() == null;
  }

  @Override
  public String connector() {
    return KafkaSyntax.NAME;
  }

  @Override
  public boolean lacksStart() {
    return key.isEmpty() && start == null && isEndless();
  }

  @Override
  public String location() {
    return "the topic " + topic;
  }

  @Override
  public boolean makesTypedColumns() {
    return true;
  }

  @Override
  public void identify(StoredIdentity identity) {
    SourceFilter.TimeRange range = filter.timeRange();
    identity.add("topic", topic);
    identity.add("start", "earliest".equals(start) ? null : start);
    identity.add("time-range", range == null ? null : Arrays.asList(range.first(), range.last()));
  }
}
