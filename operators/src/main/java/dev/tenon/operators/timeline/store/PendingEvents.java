package dev.tenon.operators.timeline.store;

import java.util.Arrays;

/**
 * Events that have been queued but not yet written to a {@link SortedRun}. They stay in the blocks
 * that brought them, and each is known by a number that holds its block and its place there.
 */
final class PendingEvents {
  private byte[][] blocks = new byte[4][];
  private long[] places;
  private int blockCount;
  private int count;
  private long earliest = Long.MAX_VALUE;
  private long latest = Long.MIN_VALUE;
  private long memory;

  PendingEvents(int expected) {
    places = new long[Math.max(8, expected)];
  }

  /** The bytes that the event points to must stay as they are. */
  void add(Event event) {
    if (blockCount == 0 || blocks[blockCount - 1] != event.bytes()) {
      if (blockCount == blocks.length) {
        blocks = Arrays.copyOf(blocks, 2 * blockCount);
      }
      blocks[blockCount++] = event.bytes();
      memory += 32;
    }
    if (count == places.length) {
      places = Arrays.copyOf(places, 2 * count);
    }
    places[count++] = (long) (blockCount - 1) << Integer.SIZE | event.start();
    earliest = Math.min(earliest, event.millis());
    latest = Math.max(latest, event.millis());
    memory += event.end() - event.start() + 2L * Long.BYTES;
  }

  int count() {
    return count;
  }

  long memory() {
    return memory;
  }

  boolean hasDue(long horizon) {
    return count > 0 && earliest <= horizon;
  }

  /** Points an event at the nth of these. */
  void read(int index, Event event) {
    event.pointTo(block(places[index]), (int) places[index]);
  }

  /** Once they are sorted, how many are at or before a millisecond. */
  int countUpTo(long horizon) {
    int due = count;
    while (due > 0 && millis(places[due - 1]) > horizon) {
      due--;
    }
    return due;
  }

  /**
   * Deals the events into about as many spans of time as there are events, then sorts each span.
   * Times that are spread evenly thus need hardly a comparison.
   */
  void sort() {
    if (count < 2) {
      return;
    }
    long range = latest - earliest;
    int shift = Math.max(0, Long.numberOfLeadingZeros(count) - Long.numberOfLeadingZeros(range));
    int[] spans = new int[count];
    int[] ends = new int[(int) (range >>> shift) + 2];
    for (int i = 0; i < count; i++) {
      spans[i] = (int) ((millis(places[i]) - earliest) >>> shift);
      ends[spans[i] + 1]++;
    }
    for (int span = 1; span < ends.length; span++) {
      ends[span] += ends[span - 1];
    }
    long[] unsorted = places;
    places = new long[count];
    for (int i = 0; i < count; i++) {
      places[ends[spans[i]]++] = unsorted[i];
    }
    for (int from = 0, span = 0; from < count; from = ends[span++]) {
      if (ends[span] - from > 1) {
        mergeSort(from, ends[span], unsorted);
      }
    }
  }

  private void mergeSort(int from, int to, long[] spare) {
    int middle = (from + to) >>> 1;
    if (middle - from > 1) {
      mergeSort(from, middle, spare);
    }
    if (to - middle > 1) {
      mergeSort(middle, to, spare);
    }
    if (!isBefore(places[middle], places[middle - 1])) {
      return;
    }
    System.arraycopy(places, from, spare, from, middle - from);
    for (int left = from, right = middle, next = from; left < middle; next++) {
      places[next] =
          right < to && isBefore(places[right], spare[left]) ? places[right++] : spare[left++];
    }
  }

  private boolean isBefore(long one, long other) {
    return Event.compare(block(one), (int) one, block(other), (int) other) < 0;
  }

  private long millis(long place) {
    return EventBuffer.longAt(block(place), (int) place);
  }

  private byte[] block(long place) {
    return blocks[(int) (place >>> Integer.SIZE)];
  }
}
