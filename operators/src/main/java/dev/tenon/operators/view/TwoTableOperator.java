package dev.tenon.operators.view;

import dev.tenon.operators.live.SignalOperator;
import dev.tenon.schemas.layout.JoinSide;
import java.util.EnumSet;
import org.apache.flink.streaming.api.operators.BoundedMultiInput;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;

/** An operator that learns, once each time it starts, when each of its two inputs is loaded. */
abstract class TwoTableOperator<L, T> extends SignalOperator<T>
    implements TwoInputStreamOperator<L, RowUpdate, T>, BoundedMultiInput {
  private static final long serialVersionUID = 1L;

  private final EnumSet<JoinSide> loaded = EnumSet.noneOf(JoinSide.class);

  abstract void loaded(JoinSide side) throws Exception;

  final boolean bothLoaded() {
    return loaded.size() == 2;
  }

  @Override
  protected final void onLoaded(int input) throws Exception {
    JoinSide side = input == 0 ? JoinSide.LEFT : JoinSide.RIGHT;
    if (loaded.add(side)) {
      loaded(side);
    }
  }

  /** An input that had ended before a restore does not run again, so it sends no signal. */
  @Override
  public final void endInput(int input) throws Exception {
    onLoaded(input - 1);
  }
}
