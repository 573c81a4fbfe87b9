package dev.tenon.operators.batch;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Holds rows until there are enough for every bucket, and then sends each bucket's as a batch. */
public final class Scatter {
  /** Says in which bucket a key is. */
  public interface Buckets {
    int of(KeyVector key, int row);
  }

  private static final int BYTES_PER_BUCKET = 128 << 10;

  private final int bucketCount;
  private final Buckets buckets;
  private final long fullBytes;
  private final Consumer<ShuffledBatch> target;
  private KeyedBatch.@Nullable Builder held;
  private int input;
  private int rowsWhenFull;

  public Scatter(int bucketCount, Buckets buckets, long heapBytes, Consumer<ShuffledBatch> target) {
    this.bucketCount = bucketCount;
    this.buckets = buckets;
    this.fullBytes = Math.min(heapBytes, (long) bucketCount * BYTES_PER_BUCKET);
    this.target = target;
  }

  public void add(KeyedBatch batch) {
    if (bucketCount == 1) {
      send(0, batch);
      return;
    }
    if (input != batch.input()) {
      flush();
      input = batch.input();
    }
    if (held == null) {
      held = new KeyedBatch.Builder(batch, rowsWhenFull + batch.rowCount());
    }
    if (held.add(batch, 0, batch.rowCount()).bytes() >= fullBytes) {
      flush();
    }
  }

  public void flush() {
    if (held == null) {
      return;
    }
    KeyedBatch all = held.batch();
    rowsWhenFull = held.bytes() >= fullBytes ? all.rowCount() : 0;
    held = null;
    int[] ends = new int[bucketCount];
    // A whole column at a time stays in the cache.
    KeyedBatch grouped = all.gather(byBucket(all.key(), all.rowCount(), ends), all.rowCount());
    for (int bucket = 0, start = 0; bucket < bucketCount; start = ends[bucket++]) {
      if (start < ends[bucket]) {
        send(bucket, grouped.slice(start, ends[bucket]));
      }
    }
  }

  /** The rows of one bucket after another. It leaves where each bucket ends. */
  private int[] byBucket(KeyVector key, int rowCount, int[] ends) {
    int[] bucketOf = new int[rowCount];
    for (int row = 0; row < rowCount; row++) {
      bucketOf[row] = buckets.of(key, row);
      ends[bucketOf[row]]++;
    }
    for (int bucket = 0, start = 0; bucket < bucketCount; bucket++) {
      int count = ends[bucket];
      ends[bucket] = start;
      start += count;
    }
    int[] rows = new int[rowCount];
    for (int row = 0; row < rowCount; row++) {
      rows[ends[bucketOf[row]]++] = row;
    }
    return rows;
  }

  private void send(int bucket, KeyedBatch batch) {
    for (KeyedBatch part : batch.split()) {
      target.accept(new ShuffledBatch(bucket, batch.input(), part.encode()));
    }
  }
}
