package dev.tenon.jobs.file.format;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.apache.flink.util.ExceptionUtils;

/**
 * Does the client's own file work on all of its cores. The caller works too, and waits only for
 * items that have been begun, so work may itself call this.
 */
public final class InParallel {
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  /** Not the common pool, which has a thread too few to keep every core busy with nested work. */
  private static final Executor POOL = new ForkJoinPool(CORES);

  private InParallel() {}

  /** Work on one of many numbered items. */
  public interface Work<T> {
    T on(int item) throws IOException;
  }

  /** The results in order. Items are begun in order, and the first to fail gives the failure. */
  public static <T> List<T> map(int count, Work<T> work) throws IOException {
    AtomicReferenceArray<T> results = new AtomicReferenceArray<>(count);
    ConcurrentSkipListMap<Integer, Throwable> failures = new ConcurrentSkipListMap<>();
    AtomicInteger next = new AtomicInteger();
    Semaphore done = new Semaphore(0);
    Runnable worker =
        () -> {
          for (int item; (item = next.getAndIncrement()) < count; ) {
            try {
              if (failures.lowerKey(item) == null) {
                results.set(item, work.on(item));
              }
            } catch (IOException | RuntimeException | Error e) {
              failures.put(item, e);
            } finally {
              done.release();
            }
          }
        };
    for (int helpers = Math.min(count, CORES) - 1; helpers > 0; helpers--) {
      POOL.execute(worker);
    }
    worker.run();
    done.acquireUninterruptibly(count);
    if (!failures.isEmpty()) {
      ExceptionUtils.rethrowIOException(failures.firstEntry().getValue());
    }
    return IntStream.range(0, count).mapToObj(results::get).toList();
  }
}
