package dev.tenon.jobs.file.format;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;

/** Does the client's own file work on all of its cores. */
public final class InParallel {
  private InParallel() {}

  /** Work on one of many numbered items. */
  public interface Work<T> {
    T on(int item) throws IOException;
  }

  /** The results in order. Items are begun in order, and the first to fail gives the failure. */
  public static <T> List<T> map(int count, Work<T> work) throws IOException {
    AtomicReferenceArray<T> results = new AtomicReferenceArray<>(count);
    ConcurrentSkipListMap<Integer, Exception> failures = new ConcurrentSkipListMap<>();
    AtomicInteger next = new AtomicInteger();
    int workers = Math.min(count, Runtime.getRuntime().availableProcessors());
    IntStream.range(0, workers)
        .parallel()
        .forEach(
            worker -> {
              for (int item; failures.isEmpty() && (item = next.getAndIncrement()) < count; ) {
                try {
                  results.set(item, work.on(item));
                } catch (IOException | RuntimeException e) {
                  failures.put(item, e);
                }
              }
            });
    if (failures.isEmpty()) {
      return IntStream.range(0, count).mapToObj(results::get).toList();
    }
    Exception first = failures.firstEntry().getValue();
    if (first instanceof IOException failure) {
      throw failure;
    }
    throw (RuntimeException) first;
  }
}
