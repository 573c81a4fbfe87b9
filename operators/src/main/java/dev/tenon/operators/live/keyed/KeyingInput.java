package dev.tenon.operators.live.keyed;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.live.SignalOperator;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.util.function.Function;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Runs in an input's own task: keeps the changes meant for a step, and keys them for its shuffle.
 */
public class KeyingInput<T> extends SignalOperator<T> implements OneInputStreamOperator<Change, T> {
  private static final long serialVersionUID = 1L;

  /** What becomes of the input's watermarks and idleness. */
  public enum Time {
    KEPT,
    DROPPED
  }

  private final LiveStep step;
  private final String table;
  private final TableSchema schema;
  private final ChangeKeys<T> keying;
  private final Time time;
  private transient Function<Change, @Nullable T> keys;

  public KeyingInput(
      LiveStep step, String table, TableSchema schema, ChangeKeys<T> keying, Time time) {
    this.step = step;
    this.table = table;
    this.schema = schema;
    this.keying = keying;
    this.time = time;
  }

  public static <T> SingleOutputStreamOperator<T> attach(
      LiveStep step, String role, LiveTable input, ChangeKeys<T> keying, Time time) {
    return new KeyingInput<>(step, input.name(), input.schema(), keying, time).attach(role, input);
  }

  public final SingleOutputStreamOperator<T> attach(String role, LiveTable input) {
    return step.chain(role, input.changes(), input.changes().transform(role, keying.type(), this));
  }

  @Override
  public void open() {
    keys = keying.open();
  }

  @Override
  public void processElement(StreamRecord<Change> element) {
    Change change = element.getValue();
    if (change.kind() == Change.Kind.LOADED) {
      loaded();
    } else if (takes(change)) {
      T keyed = keysOrReject(change);
      if (keyed != null) {
        send(keyed);
      }
    }
  }

  boolean takes(Change change) {
    return step.takes(change);
  }

  protected void send(T keyed) {
    output.collect(new StreamRecord<>(keyed));
  }

  protected void loaded() {
    signalLoaded();
  }

  /**
   * A changing table's refused row is deleted, so that its older version does not stand in for it.
   */
  private @Nullable T keysOrReject(Change change) {
    try {
      return keys.apply(change);
    } catch (UserException e) {
      if (step.takes(change)) {
        output.collect(
            Reject.TAG, new StreamRecord<>(Reject.of(e.getMessage(), table, schema, change)));
      }
    }
    try {
      return schema.key().isEmpty()
          ? null
          : keys.apply(new ViewChanges(schema).delete(change.row()));
    } catch (UserException keyIsAtFault) {
      return null; // so no version of the row was ever taken
    }
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    if (time == Time.KEPT) {
      super.processWatermark(mark);
    }
  }

  @Override
  protected void onIdleness(int unused, boolean idle) {
    if (time == Time.KEPT) {
      sendIdleness(idle);
    }
  }
}
