package dev.tenon.jobs.kafka.source;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.source.time.WatermarkSettings;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import java.io.Serializable;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * A topic that a live job reads.
 *
 * @param timing null if no step goes by the table's time
 * @param tellsProgress whether, in place of event time, a watermark says that a subtask has sent
 *     all that its partitions held at that time of the wall clock
 */
public record TopicInput(
    LiveStep step,
    KafkaClients clients,
    String topic,
    TopicExtent extent,
    RecordHandler intake,
    @Nullable WatermarkSettings timing,
    boolean tellsProgress)
    implements Serializable {
  /** Starts the name of an accumulator for each partition that is stalled, while it is 1. */
  public static final String STALLED = "stalled: ";

  /** Adds the source to a job. */
  public LiveResult read(StreamExecutionEnvironment env) {
    SingleOutputStreamOperator<Change> changes =
        env.fromSource(
                new TopicSource(this), WatermarkStrategy.noWatermarks(), topic, PollResult.TYPE)
            .uid(step.uid("topic"))
            .transform(step.name(), Change.TYPE, new UnpackPollResults(step.name(), timing != null))
            .uid(step.uid("rows"));
    return new LiveResult(
        new LiveTable(step.name(), intake.schema(), changes), changes.getSideOutput(Reject.TAG));
  }
}
