package dev.tenon.operators.plan;

import java.util.List;
import java.util.function.Supplier;

/**
 * One way of making a table from others. Planners know a step only by these answers, none of which
 * has a default. The result's schema, key, time and order are those of the table that {@link
 * #batch} or {@link #live} returns; both refuse inputs that do not fit, before any row is read.
 */
public interface Step extends PlanNode {
  /** Which rows of an input a step is given. */
  enum Reading {
    /** Of a table with a key, only the last row of each key. */
    CURRENT_ROWS,
    /** Every row, also of a table with a key. */
    VERSIONS,
    /** Every row, and each match of a glob as an input of its own. */
    EACH_FILE
  }

  /** Whose unmatched rows a step counts. A step that counts any is a join of its first input. */
  enum Unmatched {
    NONE,
    LEFT,
    BOTH
  }

  /** The name under which a join's rows against one of its right inputs, from 1, are counted. */
  static String countedAs(String table, int right) {
    return right == 1 ? table : table + "/" + right;
  }

  Reading reading();

  Unmatched unmatched();

  TimeUse timeUse();

  /**
   * What the step needs of each input's columns, in the order of {@link #inputs}.
   *
   * @param result what is needed of its own columns
   * @param typed the columns that have a type in one of its inputs
   */
  List<ColumnNeeds> needs(ColumnNeeds result, Supplier<ColumnNeeds> typed);

  /** The step over tables that end. */
  BatchForm batch(BatchContext context);

  /** The step over tables of which at least one does not end. */
  LiveForm live(LiveContext context);
}
