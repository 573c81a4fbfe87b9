package dev.tenon.operators.view;

import java.util.EnumSet;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedMultiInput;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.util.ExceptionUtils;

/** An operator that learns, once each time it starts, when each of its two inputs is loaded. */
abstract class TwoTableOperator<L, T> extends AbstractStreamOperator<T>
    implements TwoInputStreamOperator<L, Update, T>, BoundedMultiInput {
  private static final long serialVersionUID = 1L;

  private final EnumSet<Side> loaded = EnumSet.noneOf(Side.class);

  abstract void loaded(Side side) throws Exception;

  final boolean bothLoaded() {
    return loaded.size() == 2;
  }

  @Override
  public final void processRecordAttributes1(RecordAttributes signal) {
    note(Side.LEFT);
  }

  @Override
  public final void processRecordAttributes2(RecordAttributes signal) {
    note(Side.RIGHT);
  }

  /** An input that had ended before a restore does not run again, so it sends no signal. */
  @Override
  public final void endInput(int input) {
    note(input == 1 ? Side.LEFT : Side.RIGHT);
  }

  private void note(Side side) {
    if (loaded.add(side)) {
      try {
        loaded(side);
      } catch (Exception e) {
        ExceptionUtils.rethrow(e);
      }
    }
  }
}
