package dev.tenon.schemas.values;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;

/** A column of a table, so that a message can name both. */
public record ColumnRef(TableSchema table, int position) {
  public Column column() {
    return table.column(position);
  }

  /** As in: {@code "px" (DOUBLE) in jan.csv}. */
  @Override
  public String toString() {
    return "%s (%s) in %s"
        .formatted(UserException.quote(column().name()), column().typeName(), table.label());
  }
}
