package dev.tenon.operators.asof;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.rows.RowView;
import dev.tenon.operators.series.PointReader;
import dev.tenon.operators.series.TimedRow;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * What the rules need to know of right rows in a series, and of the times at which left rows look.
 */
final class TimedFacts implements AsOfRules.RowFacts<TimedRow> {
  /** Stands for a left row at one of its horizons. */
  record Probe(Object point) implements TimedRow {
    @Override
    public BinaryRowData row(RowView view) {
      throw new IllegalStateException("the rules read only a left row's time");
    }
  }

  private final @Nullable PointReader on;
  private final RowView view;

  TimedFacts(BoundAsOf join) {
    on = join.knownAt() == null ? null : join.rightOn();
    view = new RowView(join.layout().right().width());
  }

  @Override
  public Object point(TimedRow row) {
    return on == null || row instanceof Probe || row.isDelete()
        ? row.point()
        : requireNonNull(read(on, row));
  }

  @Override
  public boolean haveSameTime(TimedRow one, TimedRow other) {
    return one.comparePoint(other) == 0;
  }

  @Override
  public @Nullable Object read(PointReader column, TimedRow right) {
    return column.read(right.row(view));
  }

  @Override
  public boolean isDelete(TimedRow row) {
    return row.isDelete();
  }
}
