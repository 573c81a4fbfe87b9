package dev.tenon.jobs.status;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.TopicScan;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.status.PipelineStatus.Partition;
import dev.tenon.jobs.status.PipelineStatus.Table;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;

/**
 * Reads the status of a pipeline's job, wherever that runs. One thread uses an instance at a time.
 */
public final class StatusReader implements AutoCloseable {
  /** A job that has not read a partition for this long may not know where it ends. */
  private static final long STALE_MILLIS = 3000;

  private final TopicPartition reports;
  private final TopicAdmin topics;
  private final TopicScan scan;

  /** Connects to the pipeline's brokers. */
  public StatusReader(Pipeline pipeline) {
    KafkaClients clients = new KafkaClients(pipeline.live());
    reports = new TopicPartition(StatusTopic.name(pipeline.name()), 0);
    topics = clients.connect();
    scan = new TopicScan(clients);
  }

  public String topic() {
    return reports.topic();
  }

  /**
   * The last report, if the job has ever made one. How far behind it is holds for now, also if it
   * is stuck or has stopped.
   *
   * @throws UserException if the brokers do not answer or refuse
   */
  public Optional<PipelineStatus> latest() {
    if (!topics.exists(topic())) {
      return Optional.empty();
    }
    long end = topics.committedEnds(List.of(reports)).getOrDefault(reports, 0L);
    long start = Math.max(end - 1, topics.earliest(List.of(reports)).getOrDefault(reports, 0L));
    List<byte[]> values = new ArrayList<>();
    scan.read(reports, start, end, record -> record.value() == null || values.add(record.value()));
    return values.stream().findFirst().map(this::parse).map(this::measured);
  }

  private PipelineStatus parse(byte[] json) {
    String refusal = "the last record of topic %s is not a job's report".formatted(topic());
    try {
      if (!StatusJson.MAPPER.readTree(json).path("tables").isArray()) {
        throw new UserException(refusal);
      }
      return StatusJson.MAPPER.readValue(json, PipelineStatus.class);
    } catch (IOException e) {
      throw new UserException(refusal, e);
    }
  }

  private PipelineStatus measured(PipelineStatus status) {
    long staleBefore = status.isRunning() ? status.reported() - STALE_MILLIS : Long.MAX_VALUE;
    return status.with(
        status.tables().stream().map(table -> measured(table, staleBefore)).toList());
  }

  private Table measured(Table table, long staleBefore) {
    String topic = table.topic();
    if (topic == null
        || table.partitions().stream().noneMatch(read -> read.moved() < staleBefore)
        || !topics.exists(topic)) {
      return table;
    }
    Map<TopicPartition, Long> ends = topics.committedEnds(topics.partitions(topic));
    List<Partition> partitions = new ArrayList<>();
    for (Partition read : table.partitions()) {
      Long end = ends.get(new TopicPartition(topic, read.partition()));
      partitions.add(end != null && read.moved() < staleBefore ? read.endingAt(end) : read);
    }
    return table.with(partitions);
  }

  @Override
  public void close() {
    scan.close();
    topics.close();
  }
}
