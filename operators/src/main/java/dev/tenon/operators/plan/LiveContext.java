package dev.tenon.operators.plan;

import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import java.util.List;

/**
 * What a planner gives a step over live tables. Inputs go by their place in {@link Step#inputs}.
 */
public interface LiveContext {
  LiveStep step();

  LiveTable input(int index);

  List<LiveTable> inputs();

  /**
   * Whether an input ends and was read whole before the job, as a file is. Its rows are numbered.
   */
  boolean isStaged(int index);

  /**
   * Refuses to give old rows of a log today's values, unless the user has said which are wanted.
   */
  void requireStart(int log, int changing);

  /**
   * An input that goes by one of its columns. A staged one has no watermark but the last, so any
   * column will do.
   */
  default LiveTable timedInput(int index, String time) {
    LiveTable table = input(index);
    return isStaged(index) && table.schema().find(time).isPresent()
        ? new LiveTable(table.name(), table.schema().withTime(time), table.changes())
        : table;
  }
}
