package dev.tenon.operators.batch.shuffle;

import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import java.util.Arrays;
import java.util.List;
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
      // This input's rows may be a thousand times as wide.
      rowsWhenFull = 0;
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
    List<KeyedBatch> parts = all.gatherEach(members(all.key(), all.rowCount()));
    for (int bucket = 0; bucket < bucketCount; bucket++) {
      if (parts.get(bucket).rowCount() > 0) {
        send(bucket, parts.get(bucket));
      }
    }
  }

  /** The rows of each bucket. */
  private int[][] members(KeyVector key, int rowCount) {
    int[] bucketOf = new int[rowCount];
    int[] counts = new int[bucketCount];
    for (int row = 0; row < rowCount; row++) {
      bucketOf[row] = buckets.of(key, row);
      counts[bucketOf[row]]++;
    }
    int[][] members = new int[bucketCount][];
    Arrays.setAll(members, bucket -> new int[counts[bucket]]);
    for (int row = rowCount - 1; row >= 0; row--) {
      members[bucketOf[row]][--counts[bucketOf[row]]] = row;
    }
    return members;
  }

  private void send(int bucket, KeyedBatch batch) {
    for (KeyedBatch part : batch.split()) {
      target.accept(new ShuffledBatch(bucket, batch.input(), part.encode()));
    }
  }
}
