package dev.tenon.operators.live.keyed;

import static dev.tenon.operators.live.PublishedGeneration.NEVER;
import static java.util.Objects.requireNonNull;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.PublishedGeneration;
import dev.tenon.operators.live.SlicedWork;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.array.IntPrimitiveArraySerializer;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Sends all the rows in an operator's state once to each consumer: as news after the first load,
 * and as {@link Change#history()} to those that are born later. It goes one key group at a time, so
 * that checkpoints and changes pass in between. A key that is about to change is sent out of turn
 * and marked, so each key's rows come before its changes.
 */
public final class KeyedPublication implements AutoCloseable {
  /** Sends the rows of Flink's current key. */
  public interface Rows {
    void send(EncodedKey key, int history) throws Exception;
  }

  private final LiveStep step;
  private final KeyedStateBackend<EncodedKey> backend;
  private final KeyGroupRange range;
  private final int groups;
  private final String stateName;
  private final Rows rows;
  private final PublishedGeneration publication;
  private final ListState<int[]> storedLevels;
  private final ListState<Integer> storedOwed;
  private final ValueStateDescriptor<Integer> markDescriptor =
      new ValueStateDescriptor<>("published early", IntSerializer.INSTANCE);
  private final ValueState<Integer> mark;

  /** For each key group, the newest generation whose consumers have all its rows. */
  private final int[] levels;

  /** The generations that some key group has yet to serve. */
  private final TreeSet<Integer> owed = new TreeSet<>();

  private boolean hasMarks;
  private @Nullable Stream<EncodedKey> scan;
  private @Nullable Iterator<EncodedKey> keys;
  private @Nullable EncodedKey ahead;
  private int nextGroup;

  /** Takes the name of the keyed state that has an entry for every key. */
  public KeyedPublication(
      LiveStep step,
      StateInitializationContext context,
      KeyedStateBackend<EncodedKey> backend,
      int groups,
      String stateName,
      Rows rows)
      throws Exception {
    this.step = step;
    this.backend = backend;
    this.range = ((CheckpointableKeyedStateBackend<EncodedKey>) backend).getKeyGroupRange();
    this.groups = groups;
    this.stateName = stateName;
    this.rows = rows;
    OperatorStateStore store = context.getOperatorStateStore();
    publication = new PublishedGeneration(context);
    storedLevels =
        store.getUnionListState(
            new ListStateDescriptor<>("published groups", IntPrimitiveArraySerializer.INSTANCE));
    storedOwed = store.getUnionListState(new ListStateDescriptor<>("owed", IntSerializer.INSTANCE));
    mark = context.getKeyedStateStore().getState(markDescriptor);
    levels = new int[groups];
    // State without levels had sent all its rows or none.
    Arrays.fill(levels, publication.generation());
    for (int[] stored : storedLevels.get()) {
      System.arraycopy(stored, 1, levels, stored[0], stored.length - 1);
    }
    storedOwed.get().forEach(owed::add);
    hasMarks = !owed.isEmpty();
    if (publication.isLive()) {
      begin();
    }
  }

  /** Whether the first load is over, so that changes go out as they come. */
  public boolean isLive() {
    return publication.isLive();
  }

  /** Whether some consumer lacks rows. */
  public boolean isOwing() {
    return !owed.isEmpty();
  }

  /** Ends the first load. */
  public void begin() {
    publication.set(step.resend());
    nextGroup = range.getStartKeyGroup();
    if (hasMarks
        || Arrays.stream(levels, nextGroup, range.getEndKeyGroup() + 1).anyMatch(this::lags)) {
      owed.add(step.resend());
    }
  }

  /** Likewise for an operator that has sent each of its rows as it came. */
  void beginWithoutRows() {
    Arrays.fill(levels, step.resend());
    begin();
  }

  private boolean lags(int level) {
    return level < step.resend();
  }

  /** Must come ahead of every change to a key. It may change Flink's current key. */
  public void beforeChange(EncodedKey key) throws Exception {
    if (isOwing() && lags(levels[groupOf(key)]) && send(key)) {
      backend.setCurrentKey(key);
      mark.update(step.resend());
      hasMarks = true;
    }
  }

  /** Sends one more key group. The state must hold every key that has not changed since. */
  public SlicedWork.Rest sendMore() throws Exception {
    if (!isOwing()) {
      return SlicedWork.Rest.NONE;
    }
    if (keys == null) {
      openScan();
    }
    int group = nextGroup++;
    for (; ahead != null && groupOf(ahead) == group; advance()) {
      if (lags(levels[group])) {
        send(ahead);
      }
    }
    levels[group] = step.resend();
    if (range.contains(nextGroup)) {
      return SlicedWork.Rest.MORE;
    }
    if (ahead != null) {
      throw new IllegalStateException("the state backend does not list keys by key group");
    }
    close();
    owed.clear();
    backend.applyToAllKeys(
        VoidNamespace.INSTANCE,
        VoidNamespaceSerializer.INSTANCE,
        markDescriptor,
        (key, state) -> state.clear());
    return SlicedWork.Rest.NONE;
  }

  /** RocksDB iterates over a snapshot, in order. The keys of a map on the heap must be copied. */
  private void openScan() {
    scan = backend.getKeys(stateName, VoidNamespace.INSTANCE);
    keys =
        backend.getBackendTypeIdentifier().equals("hashmap")
            ? scan.sorted(Comparator.comparingInt(this::groupOf)).toList().iterator()
            : scan.iterator();
    advance();
  }

  private void advance() {
    ahead = requireNonNull(keys).hasNext() ? keys.next() : null;
  }

  /** False if the key has been sent already. */
  private boolean send(EncodedKey key) throws Exception {
    backend.setCurrentKey(key);
    Integer marked = hasMarks ? mark.value() : null;
    int level = Math.max(levels[groupOf(key)], marked == null ? NEVER : marked);
    for (int history : level == NEVER ? List.of(0) : owed.tailSet(level, false)) {
      backend.setCurrentKey(key);
      rows.send(key, history);
    }
    return lags(level);
  }

  private int groupOf(EncodedKey key) {
    return KeyGroupRangeAssignment.assignToKeyGroup(key, groups);
  }

  public void snapshot() throws Exception {
    int[] stored = new int[1 + range.getNumberOfKeyGroups()];
    stored[0] = range.getStartKeyGroup();
    System.arraycopy(levels, stored[0], stored, 1, stored.length - 1);
    publication.snapshot();
    storedLevels.update(List.of(stored));
    storedOwed.update(List.copyOf(owed));
  }

  @Override
  public void close() {
    if (scan != null) {
      scan.close();
      scan = null;
    }
  }
}
