package dev.tenon.jobs.file;

import org.jspecify.annotations.Nullable;

/**
 * Something that every row which a query keeps satisfies.
 *
 * @param literal a {@link BigDecimal}, a {@link String} or a {@link WrittenTime}; null for NOT_NULL
 */
public record ColumnBound(String column, Op op, @Nullable Object literal) {
  /** How the column's value relates to the literal. */
  public enum Op {
    EQ,
    LT,
    LE,
    GT,
    GE,
    NOT_NULL
  }
}
