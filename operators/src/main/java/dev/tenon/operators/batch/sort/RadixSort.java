package dev.tenon.operators.batch.sort;

import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import java.util.Arrays;
import java.util.List;

/**
 * Finds the order of a batch's rows by their keys, eight bytes at a time. Each word is sorted by a
 * radix sort from its highest bits, and only rows that tie in it have their next word read.
 */
final class RadixSort {
  private static final int FEW = 24;
  private static final int MOST_BITS = 12;

  /** Stands for the offset in a key's tail where it is the head that is meant. */
  private static final int HEAD = -Long.BYTES;

  /** The counts of each depth of the recursion. A pass takes at least five bits. */
  private final int[][] counts = new int[Long.SIZE / 5 + 1][];

  private long[] words = {};
  private long[] spareWords = {};
  private int[] rows = {};
  private int[] spareRows = {};

  /** Stretches still to sort, each as its start, its end, a key and an offset in that. */
  private int[] pending = new int[64];

  private int pendingSize;

  /**
   * The numbers of the rows, from the first in order to the last, and perhaps more. They are valid
   * until the next call.
   */
  int[] order(KeyedBatch batch) {
    int count = batch.rowCount();
    if (words.length < count) {
      words = new long[count + count / 4];
      spareWords = new long[words.length];
      rows = new int[words.length];
      spareRows = new int[words.length];
    }
    for (int row = 0; row < count; row++) {
      rows[row] = row;
    }
    push(0, count, 0, HEAD);
    while (pendingSize > 0) {
      pendingSize -= 4;
      int at = pendingSize;
      refine(batch.keys(), pending[at], pending[at + 1], pending[at + 2], pending[at + 3]);
    }
    return rows;
  }

  private void refine(List<KeyVector> keys, int from, int to, int key, int offset) {
    boolean more = load(keys.get(key), from, to, offset);
    sort(from, to, 0);
    if (more) {
      pushTies(from, to, key, offset + Long.BYTES);
    } else if (key + 1 < keys.size()) {
      pushTies(from, to, key + 1, HEAD);
    }
  }

  /** Returns whether any of the strings goes on after the word. */
  private boolean load(KeyVector key, int from, int to, int offset) {
    if (offset == HEAD) {
      long[] heads = key.heads();
      for (int i = from; i < to; i++) {
        words[i] = heads[rows[i]];
      }
      return key.tails() != null;
    }
    int longest = 0;
    for (int i = from; i < to; i++) {
      words[i] = key.tailWord(rows[i], offset);
      longest = Math.max(longest, key.tailLength(rows[i]));
    }
    return longest > offset + Long.BYTES;
  }

  private void pushTies(int from, int to, int key, int offset) {
    int start = from;
    for (int i = from + 1; i < to; i++) {
      if (words[i] != words[start]) {
        push(start, i, key, offset);
        start = i;
      }
    }
    push(start, to, key, offset);
  }

  private void push(int from, int to, int key, int offset) {
    if (to - from > 1) {
      if (pendingSize == pending.length) {
        pending = Arrays.copyOf(pending, 2 * pendingSize);
      }
      pending[pendingSize++] = from;
      pending[pendingSize++] = to;
      pending[pendingSize++] = key;
      pending[pendingSize++] = offset;
    }
  }

  private void sort(int from, int to, int depth) {
    if (to - from <= FEW) {
      insert(from, to);
      return;
    }
    if (isSorted(from, to)) {
      return;
    }
    long least = words[from];
    long greatest = least;
    for (int i = from + 1; i < to; i++) {
      least = Math.min(least, words[i]);
      greatest = Math.max(greatest, words[i]);
    }
    int bits = Math.min(MOST_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(to - from));
    int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(greatest - least) - bits);
    int buckets = (int) ((greatest - least) >>> shift) + 1;
    counts[depth] = counts[depth] == null ? new int[1 << MOST_BITS] : counts[depth];
    int[] ends = counts[depth];
    distribute(from, to, least, shift, ends, buckets);
    // Neighbouring buckets of few rows are finished together.
    int unfinished = from;
    for (int bucket = 0, start = from; shift > 0 && bucket < buckets; start = ends[bucket++]) {
      if (ends[bucket] - start > FEW) {
        insert(unfinished, start);
        sort(start, ends[bucket], depth + 1);
        unfinished = ends[bucket];
      }
    }
    insert(unfinished, to);
  }

  private boolean isSorted(int from, int to) {
    int i = from + 1;
    while (i < to && words[i - 1] <= words[i]) {
      i++;
    }
    return i == to;
  }

  /** One pass of a counting sort. It leaves where each bucket ends. */
  private void distribute(int from, int to, long least, int shift, int[] ends, int buckets) {
    Arrays.fill(ends, 0, buckets, 0);
    for (int i = from; i < to; i++) {
      ends[(int) ((words[i] - least) >>> shift)]++;
    }
    for (int bucket = 0, start = from; bucket < buckets; bucket++) {
      int count = ends[bucket];
      ends[bucket] = start;
      start += count;
    }
    for (int i = from; i < to; i++) {
      int place = ends[(int) ((words[i] - least) >>> shift)]++;
      spareWords[place] = words[i];
      spareRows[place] = rows[i];
    }
    System.arraycopy(spareWords, from, words, from, to - from);
    System.arraycopy(spareRows, from, rows, from, to - from);
  }

  private void insert(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long word = words[i];
      if (words[i - 1] > word) {
        int row = rows[i];
        int place = i;
        do {
          words[place] = words[place - 1];
          rows[place] = rows[place - 1];
        } while (--place > from && words[place - 1] > word);
        words[place] = word;
        rows[place] = row;
      }
    }
  }
}
