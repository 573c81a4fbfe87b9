package dev.tenon.operators.flink.sql;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.table.runtime.dataview.StateDataViewStore;
import org.apache.flink.table.runtime.dataview.StateListView;
import org.apache.flink.table.runtime.dataview.StateMapView;
import org.apache.flink.util.function.RunnableWithException;

/**
 * Holds back what aggregates write to their maps and lists until all of them have taken a row.
 * Those are in state, beside the accumulators, so putting the accumulators back does not undo it.
 * None of Flink's aggregates reads what it has written for the same row.
 */
final class HeldWrites {
  private final List<RunnableWithException> held = new ArrayList<>();
  private boolean holding;

  /** Runs an action, and makes its writes only if it succeeds. */
  void allOrNone(RunnableWithException action) throws Exception {
    holding = true;
    try {
      action.run();
      for (RunnableWithException write : held) {
        write.run();
      }
    } finally {
      holding = false;
      held.clear();
    }
  }

  /** The same store, whose views write through this. */
  StateDataViewStore around(StateDataViewStore store) {
    return new StateDataViewStore() {
      @Override
      public <N, K, V> StateMapView<N, K, V> getStateMapView(
          String name, boolean nullKey, TypeSerializer<K> keys, TypeSerializer<V> values)
          throws Exception {
        return new HeldMap<>(store.<N, K, V>getStateMapView(name, nullKey, keys, values));
      }

      @Override
      public <N, E> StateListView<N, E> getStateListView(String name, TypeSerializer<E> elements)
          throws Exception {
        return new HeldList<>(store.<N, E>getStateListView(name, elements));
      }

      @Override
      public RuntimeContext getRuntimeContext() {
        return store.getRuntimeContext();
      }
    };
  }

  private void write(RunnableWithException write) throws Exception {
    if (holding) {
      held.add(write);
    } else {
      write.run();
    }
  }

  private final class HeldMap<N, K, V> extends StateMapView<N, K, V> {
    private final StateMapView<N, K, V> view;

    HeldMap(StateMapView<N, K, V> view) {
      this.view = view;
    }

    @Override
    public void put(K key, V value) throws Exception {
      write(() -> view.put(key, value));
    }

    @Override
    public void putAll(Map<K, V> entries) throws Exception {
      write(() -> view.putAll(entries));
    }

    @Override
    public void remove(K key) throws Exception {
      write(() -> view.remove(key));
    }

    @Override
    public V get(K key) throws Exception {
      return view.get(key);
    }

    @Override
    public boolean contains(K key) throws Exception {
      return view.contains(key);
    }

    @Override
    public Iterable<Map.Entry<K, V>> entries() throws Exception {
      return view.entries();
    }

    @Override
    public Iterable<K> keys() throws Exception {
      return view.keys();
    }

    @Override
    public Iterable<V> values() throws Exception {
      return view.values();
    }

    @Override
    public Iterator<Map.Entry<K, V>> iterator() throws Exception {
      return view.iterator();
    }

    @Override
    public boolean isEmpty() throws Exception {
      return view.isEmpty();
    }

    @Override
    public void clear() {
      view.clear();
    }

    @Override
    public void setCurrentNamespace(N namespace) {
      view.setCurrentNamespace(namespace);
    }
  }

  private final class HeldList<N, E> extends StateListView<N, E> {
    private final StateListView<N, E> view;

    HeldList(StateListView<N, E> view) {
      this.view = view;
    }

    @Override
    public void add(E element) throws Exception {
      write(() -> view.add(element));
    }

    @Override
    public void addAll(List<E> elements) throws Exception {
      write(() -> view.addAll(elements));
    }

    @Override
    public boolean remove(E element) throws Exception {
      return view.remove(element);
    }

    @Override
    public Iterable<E> get() throws Exception {
      return view.get();
    }

    @Override
    public void clear() {
      view.clear();
    }

    @Override
    public void setCurrentNamespace(N namespace) {
      view.setCurrentNamespace(namespace);
    }

    @Override
    protected ListState<E> getListState() {
      throw new UnsupportedOperationException("every use goes to the view");
    }
  }
}
