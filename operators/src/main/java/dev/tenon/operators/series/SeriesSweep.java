package dev.tenon.operators.series;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.KeyedRows;
import dev.tenon.operators.batch.TaskMemory;
import dev.tenon.operators.rows.RowView;
import java.io.IOException;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * One pass over rows in the order {@link TimeSortKey.Order#RIGHT_FIRST}. It gathers a key's right
 * rows in a series, which spills, and then hands over the key's left rows in order of time.
 */
public abstract class SeriesSweep {
  /** The right rows of the current key. */
  protected final Series<SortedRow> rights;

  private final TimeJoin join;
  private final BinaryRowData leftFields;
  private final BinaryRowData rightFields;

  protected SeriesSweep(TimeJoin join, TaskMemory workspace) {
    this.join = join;
    this.leftFields = new BinaryRowData(join.left().schema().width());
    this.rightFields = new BinaryRowData(join.right().schema().width());
    RowView view = new RowView(rightFields.getArity());
    this.rights =
        new SpillingSeries<>(
            workspace,
            SortedRow::bytes,
            bytes ->
                new SortedRow(
                    bytes, requireNonNull(join.right().time().read(SortedRow.row(bytes, view)))));
  }

  /** Takes a left row, whose point is null if it cannot match. */
  protected abstract void takeLeft(KeyedRow row, BinaryRowData fields, @Nullable Object point);

  /** Takes a right row that cannot match, in a join that keeps such rows. */
  protected void takeUnmatchable(KeyedRow row, BinaryRowData fields) {}

  /** Follows a key's last row. The next key's right rows are numbered on from this key's. */
  protected abstract void endKey();

  public final void run(KeyedRows sorted) throws IOException {
    KeyedRow firstOfKey = new KeyedRow();
    for (KeyedRow row = sorted.next(); row != null; row = sorted.next()) {
      boolean isLeft = TimeSortKey.isLeft(row);
      BinaryRowData fields = row.row(isLeft ? leftFields : rightFields);
      if (TimeSortKey.isUnmatchable(row)) {
        if (isLeft) {
          takeLeft(row, fields, null);
        } else {
          takeUnmatchable(row, fields);
        }
        continue;
      }
      if (!TimeSortKey.haveSameBy(row, firstOfKey)) {
        endKey();
        rights.clear();
        firstOfKey.copyFrom(row);
      }
      if (isLeft) {
        takeLeft(row, fields, join.left().time().read(fields));
      } else {
        rights.add(
            new SortedRow(SortedRow.copy(row), requireNonNull(join.right().time().read(fields))));
      }
    }
    endKey();
  }
}
