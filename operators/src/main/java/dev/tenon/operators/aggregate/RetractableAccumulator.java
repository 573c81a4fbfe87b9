package dev.tenon.operators.aggregate;

import dev.tenon.schemas.values.KeyBuffer;
import org.apache.flink.table.data.binary.BinaryRowData;

/** An accumulator from which any of its rows can be taken back. */
interface RetractableAccumulator extends Accumulator {
  /** Takes back a row that was added with this order. */
  void remove(BinaryRowData row, KeyBuffer order);
}
