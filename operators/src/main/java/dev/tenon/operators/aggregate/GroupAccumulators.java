package dev.tenon.operators.aggregate;

import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;

/** The aggregates of rows that come in any order. */
public sealed class GroupAccumulators permits RetractableAccumulators {
  private final Accumulator[] accumulators;

  GroupAccumulators(Accumulator[] accumulators) {
    this.accumulators = accumulators;
  }

  /**
   * Takes a row.
   *
   * @param order at least one byte, which orders the rows by time and then input order
   */
  public void add(BinaryRowData row, KeyBuffer order) {
    for (Accumulator accumulator : accumulators) {
      accumulator.add(row, order);
    }
  }

  /** Takes all rows of a summary that was {@linkplain #write written}. */
  public void merge(DataInputView other) throws IOException {
    for (Accumulator accumulator : accumulators) {
      accumulator.merge(other);
    }
  }

  /** Writes the form in which a summary travels and is stored. */
  public void write(DataOutputView target) throws IOException {
    for (Accumulator accumulator : accumulators) {
      accumulator.write(target);
    }
  }

  /** Sets one field for each aggregate. A sum that its type cannot hold is refused. */
  public void finish(RowWriter result, int firstField) {
    for (int i = 0; i < accumulators.length; i++) {
      accumulators[i].finish(result, firstField + i);
    }
  }
}
