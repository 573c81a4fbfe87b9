package dev.tenon.jobs.pipeline;

import dev.tenon.operators.plan.ColumnNeeds;
import dev.tenon.operators.plan.PlanNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table whose rows come from outside the pipeline. It is a plain value that its connector reads.
 */
public interface Source extends PlanNode {
  /** The name of the connector. */
  String connector();

  /** Whether its rows keep coming. */
  boolean isEndless();

  /** The columns that identify a row; empty for a log. */
  List<String> key();

  @Nullable String time();

  /**
   * Whether a batch takes its rows as they are read, with every version of a key. Many such tables
   * can then be one source, and a step may read them piece by piece.
   */
  default boolean isScan() {
    return false;
  }

  /** Whether a live job follows it by taking whole copies, as opposed to reading its changes. */
  default boolean isPolled() {
    return false;
  }

  /**
   * Whether it is a log that is read from its oldest row though the user has not asked for that.
   */
  default boolean lacksStart() {
    return false;
  }

  /**
   * As {@link Output#location}, if a table that is made from this one must not be written there.
   */
  default @Nullable String location() {
    return null;
  }

  /** What its columns must give, so that the table gives what is wanted. */
  default ColumnNeeds needs(ColumnNeeds wanted) {
    return wanted;
  }

  @Override
  default List<String> inputs() {
    return List.of();
  }
}
