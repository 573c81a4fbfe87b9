package dev.tenon.jobs.kafka.source;

import dev.tenon.jobs.status.PartitionState;
import dev.tenon.jobs.status.PipelineStatus;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.Times;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.accumulators.IntCounter;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.connector.kafka.source.metrics.KafkaSourceReaderMetrics;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.apache.flink.runtime.metrics.MetricNames;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a source subtask shows of itself: the metrics of Flink's Kafka connector, under its names,
 * which partitions are stalled, and its part of the status.
 */
final class SourceMetrics {
  private static final Logger LOG = LoggerFactory.getLogger(SourceMetrics.class);
  private static final DateTimeFormatter MILLIS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private final TopicInput input;
  private final RuntimeContext task;
  private final SourceReaderMetricGroup group;
  private final MetricGroup own;
  private final KafkaSourceReaderMetrics connector;
  private final Map<Integer, PartitionReport> partitions = new ConcurrentHashMap<>();
  private final Map<Integer, Long> movedAt = new ConcurrentHashMap<>();
  private volatile long fetchLag;
  private volatile long watermark = Long.MIN_VALUE;

  SourceMetrics(TopicInput input, RuntimeContext task, SourceReaderMetricGroup group) {
    this.input = input;
    this.task = task;
    this.group = group;
    this.own = Tally.metrics(group, input.step().name());
    this.connector = new KafkaSourceReaderMetrics(group);
    group.setPendingRecordsGauge(
        () -> partitions.values().stream().mapToLong(PartitionReport::behind).sum());
    group.gauge(MetricNames.CURRENT_FETCH_EVENT_TIME_LAG, () -> fetchLag);
  }

  void count(TopicFetcher.Fetch fetch) {
    TopicFetcher.Volume volume = fetch.volume();
    group.getIOMetricGroup().getNumRecordsInCounter().inc(volume.records());
    group.getIOMetricGroup().getNumBytesInCounter().inc(volume.bytes());
    group.getNumRecordsInErrorsCounter().inc(fetch.readings().rejects().size());
    if (volume.stamp() >= 0) {
      fetchLag = volume.fetchedAt() - volume.stamp();
    }
    if (input.timing() != null) {
      moveTime(fetch.readings().watermark());
    }
    fetch.partitions().forEach(this::show);
  }

  Collection<PartitionReport> partitions() {
    return partitions.values();
  }

  List<PipelineStatus.Partition> status() {
    return partitions.values().stream()
        .map(
            read ->
                new PipelineStatus.Partition(
                    read.partition(),
                    read.offset(),
                    read.behind(),
                    movedAt.getOrDefault(read.partition(), 0L),
                    read.flow(),
                    printed(read.time())))
        .toList();
  }

  /** With all its digits, so that texts compare as times do. */
  private @Nullable String printed(long time) {
    TableSchema schema = input.intake().schema();
    if (schema.time() == null || time == Long.MIN_VALUE) {
      return null;
    }
    LogicalType type = schema.column(schema.position(schema.time(), "take the time from")).type();
    return MILLIS.format(Instant.ofEpochMilli(time)) + (Times.isZoned(type) ? "Z" : "");
  }

  void committed(Map<TopicPartition, Long> offsets) {
    connector.recordSucceededCommit();
    offsets.forEach(connector::recordCommittedOffset);
  }

  void commitFailed() {
    connector.recordFailedCommit();
  }

  /** A table has a lag only once it has a time. */
  private void moveTime(long time) {
    boolean first = watermark == Long.MIN_VALUE && time != Long.MIN_VALUE;
    watermark = time;
    if (first) {
      own.gauge("watermark-lag", () -> System.currentTimeMillis() - watermark);
      group.gauge(MetricNames.WATERMARK_LAG, () -> System.currentTimeMillis() - watermark);
    }
  }

  private void show(PartitionReport now) {
    int number = now.partition();
    TopicPartition partition = new TopicPartition(input.topic(), number);
    PartitionReport before = partitions.get(number);
    if (before == null || before.offset() != now.offset()) {
      movedAt.put(number, System.currentTimeMillis());
    }
    partitions.put(number, now);
    if (before == null) {
      connector.registerTopicPartition(partition);
      MetricGroup gauges = own.addGroup("partition", Integer.toString(number));
      gauges.gauge("stalled", () -> is(number, PartitionState.STALLED));
      gauges.gauge("idle", () -> is(number, PartitionState.IDLE));
    }
    connector.recordCurrentOffset(partition, now.offset() - 1);
    PartitionState was = before == null ? PartitionState.ACTIVE : before.flow();
    if (was != now.flow() && List.of(was, now.flow()).contains(PartitionState.STALLED)) {
      announce("%s partition %d".formatted(input.step().name(), number), now.flow());
    }
  }

  private int is(int partition, PartitionState flow) {
    PartitionReport report = partitions.get(partition);
    return report != null && report.flow() == flow ? 1 : 0;
  }

  private void announce(String partition, PartitionState flow) {
    IntCounter stalled = task.getIntCounter(TopicInput.STALLED + partition);
    stalled.resetLocal();
    switch (flow) {
      case STALLED -> {
        stalled.add(1);
        LOG.warn(
            "{} has stalled: it was busy, and has stopped while other inputs go on; results wait for it",
            partition);
      }
      case ACTIVE -> LOG.warn("{} has records again", partition);
      case IDLE ->
          LOG.warn("{} has been stalled for stall-after; results go on without it", partition);
    }
  }
}
