package dev.tenon.operators.aggregate;

import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;

/** The first, last, least or greatest value of rows that never leave. */
final class Extremum implements Accumulator {
  private static final byte[] NONE = new byte[0];

  private final ExtremumOrder ranking;
  private byte[] rank = NONE;
  private byte[] value = NONE;

  Extremum(ExtremumOrder ranking) {
    this.ranking = ranking;
  }

  @Override
  public void add(BinaryRowData row, KeyBuffer order) {
    KeyBuffer candidate = ranking.rank(row, order);
    if (candidate != null && isBeatenBy(candidate.array(), candidate.length())) {
      rank = candidate.toBytes();
      value = ranking.value(row);
    }
  }

  private boolean isBeatenBy(byte[] otherRank, int length) {
    return length > 0 && (rank.length == 0 || ranking.beats(otherRank, length, rank));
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
      ranking.copy(value, result, field);
    }
  }
}
