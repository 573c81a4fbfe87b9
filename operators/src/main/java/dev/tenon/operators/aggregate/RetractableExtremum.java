package dev.tenon.operators.aggregate;

import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * The first, last, least or greatest value of rows of which any may leave. It keeps every row's
 * rank and value in order, followed by the rank's length. Equal values of {@code min} and {@code
 * max} are one entry.
 */
final class RetractableExtremum implements RetractableAccumulator {
  private static final KeyBuffer NO_ORDER = new KeyBuffer();

  private final ExtremumOrder ranking;
  private final SortedBag candidates;

  RetractableExtremum(ExtremumOrder ranking, SortedBag.Nodes nodes) {
    this.ranking = ranking;
    this.candidates = new SortedBag(nodes);
  }

  @Override
  public void add(BinaryRowData row, KeyBuffer order) {
    count(row, order, 1);
  }

  @Override
  public void remove(BinaryRowData row, KeyBuffer order) {
    count(row, order, -1);
  }

  private void count(BinaryRowData row, KeyBuffer order, int change) {
    KeyBuffer rank = ranking.rank(row, ranking.isByValue() ? NO_ORDER : order);
    if (rank != null) {
      byte[] value = ranking.value(row);
      candidates.count(
          ByteBuffer.allocate(rank.length() + value.length + Integer.BYTES)
              .put(rank.array(), 0, rank.length())
              .put(value)
              .putInt(rank.length())
              .array(),
          change);
    }
  }

  long rootBytes() {
    return candidates.rootBytes();
  }

  @Override
  public void merge(DataInputView other) throws IOException {
    candidates.read(other);
  }

  @Override
  public void write(DataOutputView target) throws IOException {
    candidates.write(target);
  }

  @Override
  public void finish(RowWriter result, int field) {
    byte[] best = ranking.lowestWins() ? candidates.first() : candidates.last();
    if (best != null) {
      int end = best.length - Integer.BYTES;
      ranking.copy(Arrays.copyOfRange(best, ByteBuffer.wrap(best).getInt(end), end), result, field);
    }
  }
}
