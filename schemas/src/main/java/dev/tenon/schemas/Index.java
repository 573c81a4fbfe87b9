package dev.tenon.schemas;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What labels a table's rows, in the sense of pandas. */
public sealed interface Index extends Serializable {
  /** The index of a table that names none. */
  Index DEFAULT = new Range(0, 1);

  /** Rows are numbered; no column holds the numbers. */
  record Range(long start, long step) implements Index {}

  /** Rows are labelled by columns. */
  record Levels(List<Level> levels) implements Index {}

  /**
   * One column of an index.
   *
   * @param named false if the column's name only stands in for a level without one
   * @param zone the zone in which pandas shows a level of instants, if it has one
   */
  record Level(String column, boolean named, @Nullable String zone) implements Serializable {}
}
