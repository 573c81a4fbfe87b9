package dev.tenon.operators.aggregate;

import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.series.Series;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * The first, last, least or greatest value in a sliding window. It keeps a monotonic queue: the
 * rows that no later row beats, so the oldest of them wins. For {@code max} over 5, 9, 3, 7 those
 * are 9 and 7.
 *
 * <p>An element of the queue is a row's rank, its value, its number and the rank's length. No rank
 * is a prefix of another, so elements compare as their ranks do.
 */
final class SlidingExtremum implements SlidingAccumulator {
  private static final int TRAILER = Long.BYTES + Integer.BYTES;

  private final ExtremumOrder ranking;
  private final KeyBuffer order;
  private final Series<byte[]> unbeaten;
  private long added;
  private long removed;

  /** The buffer is working space. */
  SlidingExtremum(ExtremumOrder ranking, KeyBuffer order, Series<byte[]> unbeaten) {
    this.ranking = ranking;
    this.order = order;
    this.unbeaten = unbeaten;
  }

  @Override
  public void add(BinaryRowData row) {
    order.clear();
    order.putShortest(++added);
    KeyBuffer rank = ranking.rank(row, order);
    if (rank == null) {
      return;
    }
    while (!unbeaten.isEmpty()
        && ranking.beats(rank.array(), rank.length(), unbeaten.get(unbeaten.end() - 1))) {
      unbeaten.removeLast();
    }
    byte[] value = ranking.value(row);
    unbeaten.add(
        ByteBuffer.allocate(rank.length() + value.length + TRAILER)
            .put(rank.array(), 0, rank.length())
            .put(value)
            .putLong(added)
            .putInt(rank.length())
            .array());
  }

  @Override
  public void remove(BinaryRowData row) {
    removed++;
    if (!unbeaten.isEmpty()) {
      byte[] best = unbeaten.get(unbeaten.first());
      if (ByteBuffer.wrap(best).getLong(best.length - TRAILER) == removed) {
        unbeaten.removeFirst();
      }
    }
  }

  @Override
  public void clear() {
    added = 0;
    removed = 0;
  }

  @Override
  public void merge(DataInputView other) throws IOException {
    added = other.readLong();
    removed = other.readLong();
  }

  @Override
  public void write(DataOutputView target) throws IOException {
    target.writeLong(added);
    target.writeLong(removed);
  }

  @Override
  public void finish(RowWriter result, int field) {
    if (!unbeaten.isEmpty()) {
      byte[] best = unbeaten.get(unbeaten.first());
      int rankLength = ByteBuffer.wrap(best).getInt(best.length - Integer.BYTES);
      ranking.copy(Arrays.copyOfRange(best, rankLength, best.length - TRAILER), result, field);
    }
  }
}
