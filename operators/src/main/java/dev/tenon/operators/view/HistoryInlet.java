package dev.tenon.operators.view;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;

/** The inlet of an operator that passes history on, for whichever consumer it is meant. */
final class HistoryInlet extends Inlet<KeyedChange> {
  private static final long serialVersionUID = 1L;

  HistoryInlet(LiveStep step, LiveTable table, ChangeKeying keying) {
    super(step, table.name(), table.schema(), keying, Time.KEPT);
  }

  @Override
  boolean takes(Change change) {
    return true;
  }
}
