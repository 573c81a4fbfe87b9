package dev.tenon.operators.aggregate;

import dev.tenon.schemas.values.KeyBuffer;
import org.apache.flink.table.data.binary.BinaryRowData;

/** An aggregate that has no use for the rows' order, and from which any row can be removed. */
interface InvertibleAccumulator extends RetractableAccumulator, SlidingAccumulator {
  @Override
  default void add(BinaryRowData row, KeyBuffer order) {
    add(row);
  }

  @Override
  default void remove(BinaryRowData row, KeyBuffer order) {
    remove(row);
  }
}
