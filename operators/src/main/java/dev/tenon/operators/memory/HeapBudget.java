package dev.tenon.operators.memory;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The one place that knows how large the heap is.
 *
 * <p>Live operators, however many, together fill a quarter of it. Each opens a {@link Share} for
 * its caches or queues, and no buffer gets more than the level at which all of them fit. With 100
 * MB to divide, two caches that ask for 10 MB get that, and two queues that ask for all get 40 MB
 * each.
 */
public final class HeapBudget {
  /** The most that a cache of state is worth. */
  public static final long CACHE_BYTES = 32 << 20;

  private static final long HEAP = Runtime.getRuntime().maxMemory();
  private static final HeapBudget PROCESS = new HeapBudget(HEAP / 4);

  private final long pool;

  /** How many buffers ask for each size. */
  private final NavigableMap<Long, Integer> asked = new TreeMap<>();

  private volatile long level = Long.MAX_VALUE;

  HeapBudget(long pool) {
    this.pool = pool;
  }

  /** One of so many equal parts of the heap. */
  public static long part(int parts) {
    return HEAP / parts;
  }

  /** What one task of a batch may take of such a part, when every core runs one. */
  public static long partPerTask(int parts) {
    return part(parts) / Runtime.getRuntime().availableProcessors();
  }

  /** For rows that wait, which are the better off the more room they have. */
  public static Share forQueue(long most) {
    return PROCESS.open(most, 1);
  }

  /** For an operator's caches, each of which stays a small part of even a small heap. */
  public static Share forCaches(long mostEach, int caches) {
    return PROCESS.open(Math.min(mostEach, Math.max(2 << 20, part(128))), caches);
  }

  Share open(long mostEach, int buffers) {
    count(mostEach, buffers);
    return new Share(mostEach, buffers);
  }

  private synchronized void count(long size, int more) {
    asked.merge(size, more, (some, others) -> some + others == 0 ? null : some + others);
    long rest = pool;
    int waiting = asked.values().stream().mapToInt(Integer::intValue).sum();
    for (Map.Entry<Long, Integer> smallest : asked.entrySet()) {
      if (smallest.getKey() > rest / waiting) {
        level = rest / waiting;
        return;
      }
      rest -= smallest.getKey() * smallest.getValue();
      waiting -= smallest.getValue();
    }
    level = Long.MAX_VALUE;
  }

  /** The room of one subtask's buffers. It shrinks and grows as others open and close. */
  public final class Share implements AutoCloseable {
    private final long mostEach;
    private final int buffers;
    private boolean closed;

    private Share(long mostEach, int buffers) {
      this.mostEach = mostEach;
      this.buffers = buffers;
    }

    /** What each buffer may fill now. */
    public long bytes() {
      return Math.min(mostEach, level);
    }

    @Override
    public void close() {
      if (!closed) {
        closed = true;
        count(mostEach, -buffers);
      }
    }
  }
}
