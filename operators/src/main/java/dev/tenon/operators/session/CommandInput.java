package dev.tenon.operators.session;

import dev.tenon.operators.live.Reject;
import dev.tenon.operators.live.SignalOperator;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Runs in the source's task: makes watermarks of its progress, and sets aside commands without a
 * session.
 *
 * <p>A gap in the progress means that the broker or the job was away. The job may be back before
 * the clients are, so the watermark then stands until they have had time to be heard.
 */
final class CommandInput extends SignalOperator<SessionCommand>
    implements OneInputStreamOperator<SessionCommand, SessionCommand> {
  private static final long serialVersionUID = 1L;

  private static final long NEVER = Long.MIN_VALUE;
  private static final long SHORTEST_GRACE_MILLIS = 2000;
  private static final long LONGEST_GRACE_MILLIS = 30_000;

  private final String table;
  private final long graceMillis;
  private transient ListState<Long> stored;
  private transient long watermark;
  private transient long readUpTo;
  private transient long standsUntil;

  CommandInput(String table, Duration expireAfter) {
    this.table = table;
    this.graceMillis =
        Math.max(SHORTEST_GRACE_MILLIS, Math.min(expireAfter.toMillis() / 2, LONGEST_GRACE_MILLIS));
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    stored =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("watermark", LongSerializer.INSTANCE));
    watermark = NEVER;
    stored.get().forEach(mark -> watermark = Math.max(watermark, mark));
    readUpTo = watermark;
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    stored.update(List.of(watermark));
  }

  @Override
  public void processElement(StreamRecord<SessionCommand> element) {
    SessionCommand command = element.getValue();
    if (command.readUpTo() != SessionCommand.NOT_PROGRESS) {
      advanceTo(command.readUpTo());
    } else if (command.session() == null || command.session().isEmpty()) {
      Reject reject =
          command.reject(table, "the command has no key; its key is the id of its session");
      output.collect(Reject.TAG, new StreamRecord<>(reject));
    } else {
      output.collect(element);
    }
  }

  private void advanceTo(long progress) {
    if (readUpTo != NEVER && progress - readUpTo > graceMillis) {
      standsUntil = progress + graceMillis;
    }
    readUpTo = progress;
    if (progress >= standsUntil) {
      watermark = progress;
    }
    output.emitWatermark(new Watermark(watermark));
  }

  @Override
  public void processWatermark(Watermark mark) {}

  @Override
  protected void onIdleness(int unused, boolean idle) {}
}
