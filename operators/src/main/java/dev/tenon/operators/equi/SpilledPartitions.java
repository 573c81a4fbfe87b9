package dev.tenon.operators.equi;

import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.Spool;
import dev.tenon.operators.batch.TaskMemory;
import java.io.IOException;
import java.util.Arrays;

/** One side's rows, spread over files by their keys. */
final class SpilledPartitions {
  static final int COUNT = 64;

  private final Spool[] spools = new Spool[COUNT];
  private final int round;
  private int nextForNulls;

  /** Partitions of different rounds spread the same keys differently. */
  SpilledPartitions(TaskMemory workspace, int round) {
    this.round = round;
    Arrays.setAll(spools, i -> workspace.spoolOnDisk());
  }

  void add(KeyedRow row) throws IOException {
    if (row.keyLength() == 0) {
      nextForNulls = (nextForNulls + 1) % COUNT;
      spools[nextForNulls].add(row);
    } else {
      spools[row.part(round, COUNT)].add(row);
    }
  }

  void finish() throws IOException {
    for (Spool spool : spools) {
      spool.finish();
    }
  }

  Spool get(int index) {
    return spools[index];
  }

  long size() {
    return Arrays.stream(spools).mapToLong(Spool::size).sum();
  }
}
