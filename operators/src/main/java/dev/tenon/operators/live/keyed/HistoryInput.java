package dev.tenon.operators.live.keyed;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;

/** The inlet of an operator that passes history on, for whichever consumer it is meant. */
public final class HistoryInput extends KeyingInput<KeyedChange> {
  private static final long serialVersionUID = 1L;

  public HistoryInput(LiveStep step, LiveTable table, ChangeKeying keying) {
    super(step, table.name(), table.schema(), keying, Time.KEPT);
  }

  @Override
  boolean takes(Change change) {
    return true;
  }
}
