package dev.tenon.jobs.kafka.sink;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.SharedResources;
import dev.tenon.jobs.kafka.format.RejectFormat;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.rows.Tally;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts each reject under its table, logs it unless there is a flood, and makes its record unless
 * the topic has it.
 */
final class EncodeRejects extends ProcessFunction<Reject, Message> implements CheckpointedFunction {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(EncodeRejects.class);
  private static final int LOGGED_SINGLY = 20;
  private static final long FLOOD_LINE_EVERY_MILLIS = 10_000;
  private static final int SHORT_REASON = 200;

  private final KafkaClients clients;
  private final String topic;
  private final RejectFormat format;
  private final int recordLimit;
  private transient Map<String, Tally> tallies;
  private transient SharedResources.@Nullable Lease<EarlierRejects> earlier;
  private boolean restored;
  private long count;
  private long loggedAt;

  EncodeRejects(KafkaClients clients, String topic, RejectFormat format, int recordLimit) {
    this.clients = clients;
    this.topic = topic;
    this.format = format;
    this.recordLimit = recordLimit;
  }

  @Override
  public void open(OpenContext context) {
    tallies = new HashMap<>();
    earlier = EarlierRejects.lease(getRuntimeContext().getJobInfo().getJobId(), clients, topic);
  }

  @Override
  public void initializeState(FunctionInitializationContext context) {
    restored = context.isRestored();
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) {
    // It only needs to know whether the job has state.
  }

  @Override
  public void close() {
    if (earlier != null) {
      earlier.close();
      earlier = null;
    }
  }

  @Override
  public void processElement(Reject reject, Context context, Collector<Message> out) {
    tallies
        .computeIfAbsent(
            reject.table(), table -> Tally.open(getRuntimeContext(), table, Tally.What.REJECTED))
        .add(1);
    log(reject);
    Message message = encode(reject);
    // In a job that resumes, a computed row like an earlier one is another row.
    boolean mayRepeat = reject.partition() >= 0 || !restored;
    if (!mayRepeat || !requireNonNull(earlier).get().repeats(requireNonNull(message.value()))) {
      out.collect(message);
    }
  }

  private Message encode(Reject reject) {
    Message message = new Message(format.key(reject), format.value(reject));
    if (message.size() <= recordLimit) {
      return message;
    }
    String reason = reject.reason().substring(0, Math.min(reject.reason().length(), SHORT_REASON));
    Reject bare =
        new Reject(
            reason + " (its content is too large for this topic)",
            reject.table(),
            reject.partition(),
            reject.offset(),
            reject.session(),
            null,
            null);
    return new Message(message.key(), format.value(bare));
  }

  private void log(Reject reject) {
    long now = System.currentTimeMillis();
    if (++count > LOGGED_SINGLY && now - loggedAt < FLOOD_LINE_EVERY_MILLIS) {
      return;
    }
    loggedAt = now;
    String origin =
        reject.partition() < 0
            ? ""
            : ", partition %d, offset %d".formatted(reject.partition(), reject.offset());
    String line =
        "rejected a record of %s%s: %s"
            .formatted(reject.table(), origin, reject.reason().lines().findFirst().orElse(""));
    LOG.warn(
        Terminal.printable(
            count < LOGGED_SINGLY
                ? line
                : "%s (%d so far; all are in topic %s)".formatted(line, count, topic)));
  }
}
