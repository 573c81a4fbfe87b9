package dev.tenon.operators.window;

import dev.tenon.operators.aggregate.Aggregates;
import dev.tenon.operators.series.ListSeries;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * The aggregates of a window, checked against its tables. A result has them after the left's
 * columns.
 */
record Aggregation(BoundWindow window, Aggregates aggregates, TableSchema schema)
    implements Serializable {
  static Aggregation of(String name, BoundWindow window) {
    TableSchema left = window.left();
    Aggregates aggregates = Aggregates.of(window.right(), window.spec().aggregates());
    for (Column column : aggregates.columns()) {
      if (left.names().contains(column.name())) {
        throw new UserException(
                "cannot name an aggregate %s: %s has a column of that name"
                    .formatted(UserException.quote(column.name()), left.label()))
            .hint("choose another name");
      }
    }
    List<Column> columns =
        Stream.concat(left.columns().stream(), aggregates.columns().stream()).toList();
    return new Aggregation(
        window, aggregates, window.sides().withLeftTime(TableSchema.of(name, columns)));
  }

  /** A window for a few rows. */
  SlidingWindow onHeap() {
    return new SlidingWindow(this, queue -> new ListSeries<>(List.of()));
  }
}
