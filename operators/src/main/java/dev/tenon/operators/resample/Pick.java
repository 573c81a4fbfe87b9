package dev.tenon.operators.resample;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.spec.Resample;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * The first, last, least or greatest value of a column, as it is stored. Of equal values that are
 * spelt differently, the least is the first and the greatest the last.
 */
final class Pick implements Accumulator {
  private static final byte[] NONE = new byte[0];

  /** Working space that all picks of one aggregate share. */
  record Scratch(KeyBuffer rank, RowWriter single) {}

  private final Measure measure;
  private final Scratch scratch;
  private byte[] rank = NONE;
  private byte[] value = NONE;

  Pick(Measure measure, Scratch scratch) {
    this.measure = measure;
    this.scratch = scratch;
  }

  @Override
  public void add(BinaryRowData row, KeyBuffer order) {
    Object candidate = measure.read(row);
    if (candidate == null) {
      return;
    }
    KeyBuffer candidateRank = order;
    if (measure.statistic() == Resample.Statistic.MIN
        || measure.statistic() == Resample.Statistic.MAX) {
      candidateRank = scratch.rank();
      candidateRank.clear();
      KeyEncoder.put(requireNonNull(measure.values()).domain(), candidate, candidateRank);
      candidateRank.putBytes(order.array(), 0, order.length());
    }
    if (isBeatenBy(candidateRank.array(), candidateRank.length())) {
      rank = candidateRank.toBytes();
      scratch.single().start();
      scratch.single().copy(0, row, measure.position());
      value = scratch.single().toBytes();
    }
  }

  private boolean isBeatenBy(byte[] otherRank, int length) {
    int order = Arrays.compareUnsigned(otherRank, 0, length, rank, 0, rank.length);
    boolean lowest =
        measure.statistic() == Resample.Statistic.MIN
            || measure.statistic() == Resample.Statistic.FIRST;
    return length > 0 && (rank.length == 0 || (lowest ? order < 0 : order > 0));
  }

  @Override
  public void merge(DataInputView other) throws IOException {
    byte[] otherRank = new byte[other.readInt()];
    byte[] otherValue = new byte[other.readInt()];
    other.readFully(otherRank);
    other.readFully(otherValue);
    if (isBeatenBy(otherRank, otherRank.length)) {
      rank = otherRank;
      value = otherValue;
    }
  }

  @Override
  public void write(DataOutputView target) throws IOException {
    target.writeInt(rank.length);
    target.writeInt(value.length);
    target.write(rank);
    target.write(value);
  }

  @Override
  public void finish(RowWriter result, int field) {
    if (rank.length > 0) {
      result.copy(field, Rows.wrap(value, 1), 0);
    }
  }
}
