package dev.tenon.jobs.kafka.restart;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.sink.Reconciler;
import dev.tenon.jobs.kafka.sink.TopicOutput;
import dev.tenon.jobs.kafka.sink.WriterState;
import dev.tenon.jobs.kafka.source.StoredOffsets;
import dev.tenon.jobs.recovery.StoredState;
import java.util.Map;

/** What a checkpoint or savepoint says about a job's topics. */
public record StoredTopics(StoredState state) {
  /** What the writers of one of the lineage's targets had written. */
  public WriterState writer(String topic) {
    return WriterState.merge(
        state.values(TopicOutput.uid(topic, born(topic))::equals, WriterState.descriptor()));
  }

  /** Whether a target had yet to get some of its differences. */
  boolean isReconciling(String topic) {
    return Reconciler.isUnfinished(
        state.values(
            TopicOutput.reconcilerUid(topic, born(topic))::equals, Reconciler.descriptor()));
  }

  /** For a part that reads a topic, the least offset that each partition is still to read. */
  Map<Integer, Long> offsets(String part) {
    return state.splits(part, "topic", StoredOffsets::of);
  }

  private int born(String topic) {
    return requireNonNull(state.lineage().targets().get(topic)).born();
  }
}
