package dev.tenon.operators.equi;

import dev.tenon.operators.batch.block.KeyBytes;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.shuffle.Scatter;
import dev.tenon.operators.batch.shuffle.ShuffledBatch;
import dev.tenon.operators.batch.spill.Spool;
import dev.tenon.operators.batch.spill.TaskMemory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;

/** One side's rows, spread over files by their keys. */
final class SpilledPartitions {
  static final int COUNT = 64;

  private final Spool[] spools = new Spool[COUNT];
  private final Scatter scatter;

  /** Partitions of different rounds spread the same keys differently. */
  SpilledPartitions(TaskMemory memory, long heapBytes, int round) {
    Arrays.setAll(spools, i -> memory.spoolOnDisk());
    scatter =
        new Scatter(
            COUNT,
            (key, row) ->
                key.isAbsent(row)
                    ? row % COUNT
                    : Math.floorMod(KeyBytes.mix(key.hash(row) + round), COUNT),
            heapBytes,
            this::store);
  }

  private void store(ShuffledBatch batch) {
    try {
      spools[batch.bucket()].add(batch.bytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void add(KeyedBatch batch) {
    scatter.add(batch);
  }

  /** Stores the last rows. Call it before reading. */
  void finish() {
    scatter.flush();
  }

  Spool get(int index) {
    return spools[index];
  }

  long size() {
    return Arrays.stream(spools).mapToLong(Spool::size).sum();
  }
}
