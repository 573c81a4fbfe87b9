package dev.tenon.operators.batch;

import java.util.Arrays;
import org.apache.flink.core.memory.MemorySegment;

/** A stretch of managed memory that grows by whole pages. New bytes hold anything. */
public final class ManagedPages {
  private final TaskMemory workspace;
  private final int shift;
  private final int mask;
  private MemorySegment[] pages = new MemorySegment[16];
  private int count;

  /** Keeps the compiler from dropping loads whose only purpose is to fill the cache. */
  @SuppressWarnings("unused")
  private long touched;

  ManagedPages(TaskMemory workspace, int pageBytes) {
    this.workspace = workspace;
    this.shift = Integer.numberOfTrailingZeros(pageBytes);
    this.mask = pageBytes - 1;
  }

  /** Grows to at least this size, and returns whether the memory was enough. */
  public boolean ensure(long size) {
    while ((long) count << shift < size) {
      if (!workspace.hasPage()) {
        return false;
      }
      grow();
    }
    return true;
  }

  /** Grows to at least this size, past the budget if need be. It is for one row that must fit. */
  public void insist(long size) {
    while ((long) count << shift < size) {
      grow();
    }
  }

  private void grow() {
    if (count == pages.length) {
      pages = Arrays.copyOf(pages, 2 * count);
    }
    pages[count++] = workspace.takePage();
  }

  /** Gives all pages back to the workspace. */
  public void clear() {
    while (count > 0) {
      workspace.giveBack(pages[--count]);
    }
  }

  /** The address must be a multiple of eight. */
  public long getLong(long address) {
    return pages[(int) (address >>> shift)].getLong((int) address & mask);
  }

  /** The address must be a multiple of eight. */
  public void putLong(long address, long value) {
    pages[(int) (address >>> shift)].putLong((int) address & mask, value);
  }

  /** Reads at some addresses in a loop so short that the processor waits for many at once. */
  public void prefetch(long[] addresses, int size) {
    MemorySegment[] all = pages;
    int pageShift = shift;
    int inPage = mask;
    long sum = 0;
    for (int i = 0; i < size; i++) {
      sum += all[(int) (addresses[i] >>> pageShift)].getLong((int) addresses[i] & inPage);
    }
    touched += sum;
  }

  public void write(long address, byte[] source, int offset, int length) {
    for (int done = 0; done < length; ) {
      int inPage = (int) (address + done) & mask;
      int part = Math.min(length - done, mask + 1 - inPage);
      pages[(int) ((address + done) >>> shift)].put(inPage, source, offset + done, part);
      done += part;
    }
  }

  void read(long address, byte[] target, int offset, int length) {
    for (int done = 0; done < length; ) {
      int inPage = (int) (address + done) & mask;
      int part = Math.min(length - done, mask + 1 - inPage);
      pages[(int) ((address + done) >>> shift)].get(inPage, target, offset + done, part);
      done += part;
    }
  }
}
