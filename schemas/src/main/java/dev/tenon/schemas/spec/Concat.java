package dev.tenon.schemas.spec;

import java.io.Serializable;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * Inputs appended to each other, their columns lined up by name.
 *
 * @param distinct whether only the first of equal rows is kept
 * @param sourceColumn the name of a last column that names each row's input, if one is wanted
 * @param zone where zoneless times are, when they share a column with instants
 */
public record Concat(
    Columns columns,
    boolean distinct,
    Backfill backfill,
    @Nullable String sourceColumn,
    @Nullable ZoneId zone)
    implements Serializable {

  /** Which columns reach the result. */
  public enum Columns {
    OUTER,
    INNER
  }

  /** What stands in a column that a row's input lacks. */
  public enum Backfill {
    NULL,
    /** 0 for integers, false for booleans, NaN for floats, otherwise null. */
    TYPED
  }

  /** Keeps every column that any input has. */
  public static Concat outer() {
    return new Concat(Columns.OUTER, false, Backfill.NULL, null, null);
  }

  /** Keeps the columns that all inputs have. */
  public static Concat inner() {
    return new Concat(Columns.INNER, false, Backfill.NULL, null, null);
  }

  public Concat withoutDuplicates() {
    return new Concat(columns, true, backfill, sourceColumn, zone);
  }

  public Concat backfill(Backfill with) {
    return new Concat(columns, distinct, with, sourceColumn, zone);
  }

  public Concat sourceColumn(String name) {
    return new Concat(columns, distinct, backfill, name, zone);
  }

  public Concat zone(ZoneId id) {
    return new Concat(columns, distinct, backfill, sourceColumn, id);
  }
}
