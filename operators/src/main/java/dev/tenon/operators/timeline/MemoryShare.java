package dev.tenon.operators.timeline;

import java.util.concurrent.atomic.AtomicInteger;

/** One operator's part of the heap that all event-time operators in a process may fill. */
final class MemoryShare implements AutoCloseable {
  private static final long TOTAL_BYTES = Runtime.getRuntime().maxMemory() / 4;
  private static final AtomicInteger SHARERS = new AtomicInteger();

  private final long most;

  MemoryShare(long most) {
    this.most = most;
    SHARERS.incrementAndGet();
  }

  long bytes() {
    return Math.min(most, TOTAL_BYTES / SHARERS.get());
  }

  @Override
  public void close() {
    SHARERS.decrementAndGet();
  }
}
