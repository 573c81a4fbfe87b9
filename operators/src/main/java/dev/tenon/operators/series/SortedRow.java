package dev.tenon.operators.series;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.rows.RowAssembler;
import dev.tenon.operators.rows.RowView;
import dev.tenon.schemas.values.KeyBuffer;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** One row of a batch that is sorted by a {@link TimeSortKey}. */
public final class SortedRow implements TimedRow {
  private final Reader reader;
  private final KeyedBatch batch;
  private final int index;
  private @Nullable Object point;

  /** Reads the rows of one side, for one thread. */
  record Reader(TimeSortKey keys, RowAssembler rows) {
    Reader(TimeSortKey keys) {
      this(keys, new RowAssembler(keys.input().schema(), keys.columns()));
    }
  }

  SortedRow(Reader reader, KeyedBatch batch, int index) {
    this.reader = reader;
    this.batch = batch;
    this.index = index;
  }

  public KeyedBatch batch() {
    return batch;
  }

  public int index() {
    return index;
  }

  /** Whether it has a key and a point. */
  public boolean canMatch() {
    return !batch.key().isAbsent(index);
  }

  @Override
  public Object point() {
    if (point == null) {
      point =
          TimeSortKey.readsColumns(reader.keys.domain())
              ? requireNonNull(reader.keys.input().time().read(row()))
              : reader.keys.point(points(), index);
    }
    return point;
  }

  private KeyVector points() {
    return TimeSortKey.points(batch);
  }

  @Override
  public int comparePoint(TimedRow other) {
    return other instanceof SortedRow sorted
        ? points().compare(index, sorted.points(), sorted.index)
        : TimedRow.super.comparePoint(other);
  }

  /** The fields, which are valid until those of another row of this side are asked for. */
  public BinaryRowData row() {
    return reader.rows.row(batch.rows(), index);
  }

  @Override
  public BinaryRowData row(RowView view) {
    return row();
  }

  public void appendPosition(KeyBuffer target) {
    batch.positions().appendTo(index, target);
  }
}
