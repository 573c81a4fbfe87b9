package dev.tenon.operators.window;

import dev.tenon.operators.series.BoundOffset;
import dev.tenon.operators.series.Series;
import dev.tenon.operators.series.TimeAxis;
import dev.tenon.operators.series.TimeJoin;
import dev.tenon.operators.series.TimedRows;
import dev.tenon.operators.timeline.SeriesOperator;
import dev.tenon.operators.timeline.store.Event;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.Window;
import java.io.Serializable;
import java.util.List;

/** A window checked against the two tables that it is for, and the rule of which rows are in it. */
record BoundWindow(Window spec, TimeJoin sides, BoundOffset from, BoundOffset to)
    implements Serializable {
  static BoundWindow of(TableSchema left, TableSchema right, Window spec) {
    TimeJoin sides = TimeJoin.of(left, right, spec.columns(), List.of());
    return new BoundWindow(
        spec,
        sides,
        sides.axis().shift(spec.from(), "the window's start"),
        sides.axis().shift(spec.to(), "the window's end"));
  }

  TableSchema left() {
    return sides.left().schema();
  }

  TableSchema right() {
    return sides.right().schema();
  }

  /** The number of the first of a key's right rows in the window of a left row at a point. */
  long start(TimedRows rights, Object point, long guess) {
    Object edge = from.apply(point);
    long first = rights.firstFrom(edge, guess);
    boolean addsPrevailing =
        spec.prevailing()
            && first > rights.first()
            && (!rights.has(first) || TimeAxis.compare(rights.get(first).point(), edge) != 0);
    return addsPrevailing ? first - 1 : first;
  }

  /** The number after the last. */
  long end(TimedRows rights, Object point, long guess) {
    return rights.firstAfter(to.apply(point), guess);
  }

  /** The right rows in a left row's window. */
  List<Event> rowsOf(Event left, Series<Event> rights) {
    TimedRows rows = TimedRows.of(rights);
    long start = start(rows, left.time(), rights.first());
    return rights.between(start, end(rows, left.time(), start));
  }

  /** The window on endless inputs, whose points are times. */
  SeriesOperator.Stretch stretch() {
    return new SeriesOperator.Stretch(
        ((BoundOffset.OfTime) from).duration(),
        ((BoundOffset.OfTime) to).duration(),
        spec.prevailing());
  }
}
