package dev.tenon.operators.batch;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Sorts any number of rows by key and then position. It sorts a buffer's worth at a time, keeps
 * those runs in spools, and merges them: in several passes, if there are too many for one.
 */
public final class ExternalSorter {
  private static final int SMALLEST_RUN = 64 << 10;
  private static final int FAN_IN = 256;

  /** What the blocks of the runs that are being merged may take of the heap. */
  private static final int MERGE_BYTES = 32 << 20;

  private final Supplier<Spool> spools;
  private final List<Spool> runs = new ArrayList<>();
  private RunBuffer buffer;
  private int largestRow = 1;

  /** A sorter whose runs stay in managed memory while there is some. */
  public static ExternalSorter inMemoryFirst(TaskMemory workspace) {
    return new ExternalSorter(workspace, workspace::spool);
  }

  /** A sorter that leaves the managed memory to others. */
  public static ExternalSorter onDisk(TaskMemory workspace) {
    return new ExternalSorter(workspace, workspace::spoolOnDisk);
  }

  private ExternalSorter(TaskMemory workspace, Supplier<Spool> spools) {
    this.spools = spools;
    this.buffer =
        new RunBuffer(
            (int) Math.max(SMALLEST_RUN, Math.min(workspace.budget() / 4, RunBuffer.LARGEST)));
  }

  public void add(KeyedBlock block) throws IOException {
    KeyedRows rows = block.rows();
    for (KeyedRow row = rows.next(); row != null; row = rows.next()) {
      largestRow = Math.max(largestRow, row.size());
      if (!buffer.add(row)) {
        runs.add(spool(buffer.sorted()));
        buffer.clear();
        buffer.add(row);
      }
    }
  }

  /** All rows in order. Call it once, after the last {@link #add}. */
  public KeyedRows sorted() throws IOException {
    KeyedRows last = buffer.sorted();
    buffer = new RunBuffer(0);
    if (runs.isEmpty()) {
      return last;
    }
    runs.add(spool(last));
    int fanIn = Math.max(2, Math.min(FAN_IN, MERGE_BYTES / largestRow));
    while (runs.size() > fanIn) {
      List<Spool> oldest = runs.subList(0, Math.min(fanIn, runs.size() - fanIn + 1));
      Spool merged = spool(merged(oldest));
      oldest.clear();
      runs.add(merged);
    }
    return merged(runs);
  }

  private static KeyedRows merged(List<Spool> some) throws IOException {
    return new MergedRuns(some.stream().map(Spool::rows).toList());
  }

  private Spool spool(KeyedRows rows) throws IOException {
    Spool spool = spools.get();
    for (KeyedRow row = rows.next(); row != null; row = rows.next()) {
      spool.add(row);
    }
    spool.finish();
    return spool;
  }
}
