package dev.tenon.operators.view;

import dev.tenon.schemas.layout.JoinSide;
import java.util.EnumSet;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedMultiInput;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.util.ExceptionUtils;

/** An operator that learns, once each time it starts, when each of its two inputs is loaded. */
abstract class TwoTableOperator<L, T> extends AbstractStreamOperator<T>
    implements TwoInputStreamOperator<L, RowUpdate, T>, BoundedMultiInput {
  private static final long serialVersionUID = 1L;

  private final EnumSet<JoinSide> loaded = EnumSet.noneOf(JoinSide.class);

  abstract void loaded(JoinSide side) throws Exception;

  final boolean bothLoaded() {
    return loaded.size() == 2;
  }

  @Override
  public final void processRecordAttributes1(RecordAttributes signal) {
    note(JoinSide.LEFT);
  }

  @Override
  public final void processRecordAttributes2(RecordAttributes signal) {
    note(JoinSide.RIGHT);
  }

  /** An input that had ended before a restore does not run again, so it sends no signal. */
  @Override
  public final void endInput(int input) {
    note(input == 1 ? JoinSide.LEFT : JoinSide.RIGHT);
  }

  private void note(JoinSide side) {
    if (loaded.add(side)) {
      try {
        loaded(side);
      } catch (Exception e) {
        ExceptionUtils.rethrow(e);
      }
    }
  }
}
