package dev.tenon.operators.plan;

import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import java.util.List;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * What a planner gives a step over live tables. Inputs go by their place in {@link Step#inputs}.
 */
public interface LiveContext {
  LiveStep step();

  StreamExecutionEnvironment env();

  LiveTable input(int index);

  List<LiveTable> inputs();

  /**
   * Whether an input ends and was read whole before the job, as a file is. Its rows are numbered.
   */
  boolean isStaged(int index);

  /**
   * A changing table in which the rows of a log are looked up, once and for good. The planner sees
   * to it that neither a row from long ago nor a table that is half read gives a wrong match.
   */
  LiveTable lookupTable(int log, int changing);

  /**
   * Whether the state that is restored has this step as it is now, but without any {@link
   * LiveForm#aspects}. A step that adds some was then stored by an earlier release, and must keep
   * the form that it had there.
   */
  boolean resumesEarlierForm();

  void warn(String message);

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
