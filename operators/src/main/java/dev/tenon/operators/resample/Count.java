package dev.tenon.operators.resample;

import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** Counts the values of a column that are not null, or without a column the rows. */
final class Count implements Accumulator {
  private final Comparison.@Nullable Reader values;
  private long count;

  Count(Comparison.@Nullable Reader values) {
    this.values = values;
  }

  @Override
  public void add(BinaryRowData row, KeyBuffer order) {
    if (values == null || values.read(row) != null) {
      count++;
    }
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
