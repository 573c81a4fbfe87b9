package dev.tenon.jobs.kafka;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Things that the subtasks in one process share: one for each key, for as long as it is leased. */
public final class SharedResources<T> {
  private final Consumer<T> closer;
  private final Map<Object, T> things = new HashMap<>();
  private final Map<Object, Integer> leases = new HashMap<>();

  /** Takes what ends a thing once its last lease is closed. */
  public SharedResources(Consumer<T> closer) {
    this.closer = closer;
  }

  public synchronized Lease<T> lease(Object key, Supplier<T> maker) {
    T thing = things.computeIfAbsent(key, absent -> maker.get());
    leases.merge(key, 1, Integer::sum);
    return new Lease<>(thing, () -> release(key));
  }

  private synchronized void release(Object key) {
    if (leases.merge(key, -1, Integer::sum) == 0) {
      leases.remove(key);
      closer.accept(requireNonNull(things.remove(key)));
    }
  }

  /** One user's hold on a thing. It is closed once. */
  public static final class Lease<T> implements AutoCloseable {
    private final T thing;
    private final Runnable release;

    private Lease(T thing, Runnable release) {
      this.thing = thing;
      this.release = release;
    }

    public T get() {
      return thing;
    }

    @Override
    public void close() {
      release.run();
    }
  }
}
