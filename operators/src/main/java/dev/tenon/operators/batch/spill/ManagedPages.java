package dev.tenon.operators.batch.spill;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.flink.core.memory.MemorySegment;

/** A stretch of managed memory that grows by whole pages. New bytes hold anything. */
public final class ManagedPages {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
  private static final int SHORT_BYTES = 64;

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

  /** Grows to at least this size, past the budget if need be. It is for one batch that must fit. */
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

  /** The address must be a multiple of four. */
  public int getInt(long address) {
    return pages[(int) (address >>> shift)].getInt((int) address & mask);
  }

  /** The address must be a multiple of four. */
  public void putInt(long address, int value) {
    pages[(int) (address >>> shift)].putInt((int) address & mask, value);
  }

  /** Reads at some addresses in a loop so short that the processor waits for many at once. */
  public void prefetch(long[] addresses, int size) {
    MemorySegment[] all = pages;
    int pageShift = shift;
    int inPage = mask;
    long sum = 0;
    for (int i = 0; i < size; i++) {
      sum += all[(int) (addresses[i] >>> pageShift)].getInt((int) addresses[i] & inPage);
    }
    // A store for each call would take the line with these fields from all other threads.
    if (sum == Long.MIN_VALUE) {
      touched++;
    }
  }

  /** Sets the first bytes to zero. */
  public void zero(long size) {
    byte[] zeros = new byte[(int) Math.min(size, 1 << 14)];
    for (long done = 0; done < size; done += zeros.length) {
      write(done, zeros, 0, (int) Math.min(zeros.length, size - done));
    }
  }

  /** The address and the length must be multiples of eight. */
  public void readLongs(long address, byte[] target, int offset, int length) {
    int inPage = (int) address & mask;
    // A call to copy memory costs more than a few loads.
    if (length > SHORT_BYTES || inPage + length > mask) {
      read(address, target, offset, length);
      return;
    }
    MemorySegment page = pages[(int) (address >>> shift)];
    for (int done = 0; done < length; done += Long.BYTES) {
      LONGS.set(target, offset + done, page.getLong(inPage + done));
    }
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
