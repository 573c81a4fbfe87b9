package dev.tenon.operators.live.keyed;

import dev.tenon.operators.memory.HeapBudget;
import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The most recently used values of some state. Changed ones are stored when they leave, or on
 * {@link #flush}. A value that is changed in place must be put again.
 */
public final class WriteBackCache<K, V> {

  private static final int ENTRY_OVERHEAD = 256;

  /** Where the values live. */
  public interface Backing<K, V> {
    V load(K key) throws Exception;

    void store(K key, V value) throws Exception;

    long bytes(V value);
  }

  private static final class Slot<V> {
    V value;
    long bytes;
    boolean changed;

    Slot(V value) {
      this.value = value;
    }
  }

  private final Backing<K, V> backing;
  private final HeapBudget.Share budget;
  private final Map<K, Slot<V>> slots = new LinkedHashMap<>(1024, 0.75f, true);
  private long used;

  public WriteBackCache(Backing<K, V> backing, HeapBudget.Share budget) {
    this.backing = backing;
    this.budget = budget;
  }

  public V get(K key) throws IOException {
    Slot<V> slot = slots.get(key);
    if (slot == null) {
      try {
        slot = add(key, backing.load(key));
      } catch (Exception e) {
        throw new IOException("cannot read a step's state", e);
      }
      evict();
    }
    return slot.value;
  }

  public void put(K key, V value) throws IOException {
    Slot<V> slot = slots.get(key);
    if (slot == null) {
      slot = add(key, value);
    }
    slot.value = value;
    weigh(slot);
    slot.changed = true;
    evict();
  }

  public void flush() throws IOException {
    for (Map.Entry<K, Slot<V>> entry : slots.entrySet()) {
      storeIfChanged(entry.getKey(), entry.getValue());
    }
  }

  private Slot<V> add(K key, V value) {
    Slot<V> slot = new Slot<>(value);
    slots.put(key, slot);
    weigh(slot);
    return slot;
  }

  private void weigh(Slot<V> slot) {
    used -= slot.bytes;
    slot.bytes = ENTRY_OVERHEAD + backing.bytes(slot.value);
    used += slot.bytes;
  }

  private void evict() throws IOException {
    while (used > budget.bytes() && slots.size() > 1) {
      Iterator<Map.Entry<K, Slot<V>>> byAge = slots.entrySet().iterator();
      Map.Entry<K, Slot<V>> oldest = byAge.next();
      storeIfChanged(oldest.getKey(), oldest.getValue());
      used -= oldest.getValue().bytes;
      byAge.remove();
    }
  }

  private void storeIfChanged(K key, Slot<V> slot) throws IOException {
    if (slot.changed) {
      try {
        backing.store(key, slot.value);
      } catch (Exception e) {
        throw new IOException("cannot write a step's state", e);
      }
      slot.changed = false;
    }
  }
}
