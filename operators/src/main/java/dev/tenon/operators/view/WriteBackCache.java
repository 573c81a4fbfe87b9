package dev.tenon.operators.view;

import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The most recently used values of some state. Changed ones are stored when they leave, or on
 * {@link #flush}.
 */
final class WriteBackCache<K, V> {
  /** The heap that one cache or buffer of one subtask may fill. */
  static final long BUDGET =
      Math.max(2 << 20, Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 128));

  private static final int ENTRY_OVERHEAD = 256;

  /** Where the values live. */
  interface Backing<K, V> {
    V load(K key) throws Exception;

    void store(K key, V value) throws Exception;

    long bytes(V value);
  }

  private static final class Slot<V> {
    V value;
    boolean changed;

    Slot(V value) {
      this.value = value;
    }
  }

  private final Backing<K, V> backing;
  private final long budget;
  private final Map<K, Slot<V>> slots = new LinkedHashMap<>(1024, 0.75f, true);
  private long used;

  WriteBackCache(Backing<K, V> backing, long budget) {
    this.backing = backing;
    this.budget = budget;
  }

  V get(K key) throws IOException {
    Slot<V> slot = slots.get(key);
    if (slot == null) {
      try {
        slot = add(key, backing.load(key));
      } catch (Exception e) {
        throw new IOException("cannot read a join's state", e);
      }
      evict();
    }
    return slot.value;
  }

  void put(K key, V value) throws IOException {
    Slot<V> slot = slots.get(key);
    if (slot == null) {
      slot = add(key, value);
    }
    used += backing.bytes(value) - backing.bytes(slot.value);
    slot.value = value;
    slot.changed = true;
    evict();
  }

  void flush() throws IOException {
    for (Map.Entry<K, Slot<V>> entry : slots.entrySet()) {
      storeIfChanged(entry.getKey(), entry.getValue());
    }
  }

  private Slot<V> add(K key, V value) {
    Slot<V> slot = new Slot<>(value);
    slots.put(key, slot);
    used += ENTRY_OVERHEAD + backing.bytes(value);
    return slot;
  }

  private void evict() throws IOException {
    while (used > budget && slots.size() > 1) {
      Iterator<Map.Entry<K, Slot<V>>> byAge = slots.entrySet().iterator();
      Map.Entry<K, Slot<V>> oldest = byAge.next();
      storeIfChanged(oldest.getKey(), oldest.getValue());
      used -= ENTRY_OVERHEAD + backing.bytes(oldest.getValue().value);
      byAge.remove();
    }
  }

  private void storeIfChanged(K key, Slot<V> slot) throws IOException {
    if (slot.changed) {
      try {
        backing.store(key, slot.value);
      } catch (Exception e) {
        throw new IOException("cannot write a join's state", e);
      }
      slot.changed = false;
    }
  }
}
