package dev.tenon.operators.aggregate;

import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.values.KeyBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * The first, last, least or greatest value in a sliding window. It keeps a monotonic queue: the
 * rows that no later row beats, so the oldest of them wins. For {@code max} over 5, 9, 3, 7 those
 * are 9 and 7.
 */
final class SlidingPick implements Sliding {
  private record Candidate(long number, byte[] rank, byte[] value) {}

  private final Ranking ranking;
  private final KeyBuffer order;
  private final Deque<Candidate> unbeaten = new ArrayDeque<>(4);
  private long added;
  private long removed;

  /** The buffer is working space. */
  SlidingPick(Ranking ranking, KeyBuffer order) {
    this.ranking = ranking;
    this.order = order;
  }

  @Override
  public void add(BinaryRowData row) {
    order.clear();
    order.putShortest(++added);
    KeyBuffer rank = ranking.rank(row, order);
    if (rank != null) {
      while (!unbeaten.isEmpty()
          && ranking.beats(rank.array(), rank.length(), unbeaten.getLast().rank)) {
        unbeaten.removeLast();
      }
      unbeaten.addLast(new Candidate(added, rank.toBytes(), ranking.value(row)));
    }
  }

  @Override
  public void remove(BinaryRowData row) {
    removed++;
    if (!unbeaten.isEmpty() && unbeaten.getFirst().number == removed) {
      unbeaten.removeFirst();
    }
  }

  @Override
  public void finish(RowWriter result, int field) {
    if (!unbeaten.isEmpty()) {
      ranking.copy(unbeaten.getFirst().value, result, field);
    }
  }
}
