package dev.tenon.operators.batch.spill;

import dev.tenon.operators.flink.ManagedMemory;
import dev.tenon.operators.memory.HeapBudget;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.runtime.io.disk.iomanager.IOManager;
import org.apache.flink.runtime.memory.MemoryReservationException;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;

/**
 * Where one task of one operator keeps rows: its share of Flink's managed memory, taken as it is
 * needed, and one temporary file for the rest. Closing it frees both.
 */
public final class TaskMemory implements Closeable {

  private long budget;
  private final int pageBytes;
  private final Runnable release;
  private final List<MemorySegment> allocated = new ArrayList<>();
  private final Deque<MemorySegment> unused = new ArrayDeque<>();
  private final BlockStore memoryFirst;
  private final BlockStore diskOnly;
  private final Path spillFile;
  private final SpillFile file;

  /** A workspace of a given size, for use outside a job. */
  public TaskMemory(long budget, Path spillFile) {
    this(budget, spillFile, () -> {});
  }

  private TaskMemory(long budget, Path spillFile, Runnable release) {
    this.budget = budget;
    this.pageBytes = (int) Long.highestOneBit(Math.max(1 << 10, Math.min(budget / 64, 4 << 20)));
    this.release = release;
    this.spillFile = spillFile;
    this.file = new SpillFile(spillFile);
    this.memoryFirst = new BlockStore(new ManagedPages(this, pageBytes), file);
    this.diskOnly = new BlockStore(null, file);
  }

  /** With the managed memory that was {@linkplain ManagedMemory#declare declared}, if any was. */
  public static TaskMemory of(AbstractStreamOperator<?> operator)
      throws MemoryReservationException {
    ManagedMemory share = ManagedMemory.reserve(operator);
    IOManager files = operator.getContainingTask().getEnvironment().getIOManager();
    return new TaskMemory(
        share.bytes(), files.createChannel().getPathFile().toPath(), share.release());
  }

  /**
   * A workspace for several tasks of one process, which must take turns at it. Its memory is what
   * they {@linkplain #lendTo lend} it, and it may outlive the task that made it.
   */
  public TaskMemory shared() {
    TaskMemory shared =
        new TaskMemory(budget, spillFile.resolveSibling(spillFile.getFileName() + ".shared"));
    shared.budget = 0;
    return shared;
  }

  /** Lets a shared workspace use this one's memory. The lender uses none while the other does. */
  public void lendTo(TaskMemory shared) {
    shared.budget += budget;
  }

  /** Frees the memory of pages that have been given back. */
  public void trim() {
    allocated.removeAll(Set.copyOf(unused));
    unused.forEach(MemorySegment::free);
    unused.clear();
  }

  /** An empty spool that stays in memory while there is some. */
  public Spool spool() {
    return new Spool(memoryFirst);
  }

  /** An empty spool that leaves the memory to others. */
  public Spool spoolOnDisk() {
    return new Spool(diskOnly);
  }

  /** Empty managed memory that can grow. */
  public ManagedPages pages() {
    return new ManagedPages(this, pageBytes);
  }

  /** How much one operator of a task may hold on the heap. */
  public static long heapShare(AbstractStreamOperator<?> operator) {
    return heapShare(
        operator
            .getContainingTask()
            .getEnvironment()
            .getTaskManagerInfo()
            .getConfiguration()
            .get(TaskManagerOptions.NUM_TASK_SLOTS));
  }

  /** Likewise in this process, if it has so many slots. More would not stay in the caches. */
  public static long heapShare(int slots) {
    return Math.max(1 << 18, Math.min(HeapBudget.part(16) / slots, 16 << 20));
  }

  boolean hasPage() {
    return !unused.isEmpty() || (allocated.size() + 1L) * pageBytes <= budget;
  }

  MemorySegment takePage() {
    if (unused.isEmpty()) {
      unused.push(MemorySegmentFactory.allocateOffHeapUnsafeMemory(pageBytes, this, () -> {}));
      allocated.add(unused.element());
    }
    return unused.pop();
  }

  void giveBack(MemorySegment page) {
    unused.push(page);
  }

  @Override
  public void close() throws IOException {
    allocated.forEach(MemorySegment::free);
    allocated.clear();
    unused.clear();
    release.run();
    file.close();
  }
}
