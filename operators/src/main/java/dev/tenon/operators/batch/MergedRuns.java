package dev.tenon.operators.batch;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sorted runs read as one. They are kept in a heap, which costs two comparisons a row for as long
 * as one run stays in front, as it mostly does in data that has some order already.
 */
public final class MergedRuns implements KeyedRows {
  private final Run[] heap;
  private int count;
  private boolean started;

  private static final class Run {
    final KeyedRows rows;
    KeyedRow head;

    /** The head's first order bytes, which settle most comparisons. */
    long first;

    long second;

    Run(KeyedRows rows, KeyedRow head) {
      this.rows = rows;
      this.head = head;
      load(head);
    }

    void load(KeyedRow row) {
      head = row;
      int length = row.orderLength();
      first = KeyBytes.word(row.bytes(), row.keyOffset(), length) + Long.MIN_VALUE;
      second =
          length > 8
              ? KeyBytes.word(row.bytes(), row.keyOffset() + 8, length - 8) + Long.MIN_VALUE
              : Long.MIN_VALUE;
    }

    boolean isBefore(Run other) {
      if (first != other.first) {
        return first < other.first;
      }
      return second != other.second ? second < other.second : head.compareOrder(other.head) < 0;
    }
  }

  public MergedRuns(List<KeyedRows> runs) throws IOException {
    heap = new Run[runs.size()];
    for (KeyedRows rows : runs) {
      KeyedRow head = rows.next();
      if (head != null) {
        heap[count++] = new Run(rows, head);
      }
    }
    for (int i = count / 2 - 1; i >= 0; i--) {
      sink(i);
    }
  }

  @Override
  public @Nullable KeyedRow next() throws IOException {
    if (started && count > 0) {
      KeyedRow row = heap[0].rows.next();
      if (row == null) {
        heap[0] = heap[--count];
      } else {
        heap[0].load(row);
      }
      sink(0);
    }
    started = true;
    return count == 0 ? null : heap[0].head;
  }

  private void sink(int start) {
    Run run = heap[start];
    int place = start;
    for (int child = 2 * place + 1; child < count; child = 2 * place + 1) {
      if (child + 1 < count && heap[child + 1].isBefore(heap[child])) {
        child++;
      }
      if (!heap[child].isBefore(run)) {
        break;
      }
      heap[place] = heap[child];
      place = child;
    }
    if (place != start) {
      heap[place] = run;
    }
  }
}
