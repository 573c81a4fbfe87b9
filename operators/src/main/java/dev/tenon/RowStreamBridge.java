package dev.tenon;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import org.apache.flink.annotation.Internal;

/** Lets a pipeline read a Flink table as the library does. It is not for programs. */
@Internal
public final class RowStreamBridge {
  private RowStreamBridge() {}

  public static BatchTable batch(RowStream rows) {
    return rows.feed().batch(LiveStep.named(rows.name()), rows.schema());
  }

  /** Takes rows that do not end. */
  public static LiveTable live(LiveStep step, RowStream rows) {
    LiveTable table = rows.live(step);
    return table.isChanging() ? LoadDetector.after(step, table) : table;
  }
}
