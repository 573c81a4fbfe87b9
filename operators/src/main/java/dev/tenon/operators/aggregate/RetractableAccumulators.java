package dev.tenon.operators.aggregate;

import dev.tenon.schemas.values.KeyBuffer;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * The aggregates of rows that come and go in any order. The result is as if those that left had
 * never come. Only a summary that is new can {@linkplain #merge merge} a stored one.
 */
public final class RetractableAccumulators extends GroupAccumulators {
  private final RetractableAccumulator[] accumulators;

  RetractableAccumulators(RetractableAccumulator[] accumulators) {
    super(accumulators);
    this.accumulators = accumulators;
  }

  /** Takes back a row that was added with this order. */
  public void remove(BinaryRowData row, KeyBuffer order) {
    for (RetractableAccumulator accumulator : accumulators) {
      accumulator.remove(row, order);
    }
  }

  /** The heap that the roots of its trees take. */
  public long rootBytes() {
    long bytes = 0;
    for (RetractableAccumulator accumulator : accumulators) {
      bytes += accumulator instanceof RetractableExtremum pick ? pick.rootBytes() : 0;
    }
    return bytes;
  }
}
