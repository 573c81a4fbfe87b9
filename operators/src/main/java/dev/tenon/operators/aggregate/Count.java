package dev.tenon.operators.aggregate;

import dev.tenon.operators.rows.RowWriter;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** Counts the values of a column that are not null, or without a column the rows. */
final class Count implements InvertibleAccumulator {
  private final @Nullable Operand values;
  private long count;

  Count(@Nullable Operand values) {
    this.values = values;
  }

  @Override
  public void add(BinaryRowData row) {
    count += counts(row) ? 1 : 0;
  }

  @Override
  public void remove(BinaryRowData row) {
    count -= counts(row) ? 1 : 0;
  }

  private boolean counts(BinaryRowData row) {
    return values == null || !values.isNull(row);
  }

  @Override
  public void clear() {
    count = 0;
  }

  @Override
  public void merge(DataInputView other) throws IOException {
    count += other.readLong();
  }

  @Override
  public void write(DataOutputView target) throws IOException {
    target.writeLong(count);
  }

  @Override
  public void finish(RowWriter result, int field) {
    result.setLong(field, count);
  }
}
