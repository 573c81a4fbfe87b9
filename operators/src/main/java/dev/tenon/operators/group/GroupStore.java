package dev.tenon.operators.group;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.aggregate.GroupAccumulators;
import dev.tenon.operators.aggregate.RetractableAccumulators;
import dev.tenon.operators.aggregate.SortedBag;
import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.live.keyed.WriteBackCache;
import dev.tenon.operators.memory.HeapBudget;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;

/**
 * The groups, and the nodes of their trees, in keyed state behind caches. A busy group reaches the
 * state backend once for each checkpoint. Any call may change Flink's current key.
 */
final class GroupStore {
  static final String GROUPS = "groups";
  static final byte[] NO_ROW = new byte[0];

  /** The first byte of a stored group. */
  private static final int LAYOUT = 1;

  private record NodeId(EncodedKey group, long number) {}

  private final KeyedStateBackend<EncodedKey> backend;
  private final MemberLayout layout;
  private final Function<SortedBag.Nodes, ? extends GroupAccumulators> summaries;
  private final WriteBackCache<EncodedKey, Entry> groups;
  private final WriteBackCache<NodeId, SortedBag.Node> nodes;
  private final DataOutputSerializer stored = new DataOutputSerializer(256);

  GroupStore(
      KeyedStateBackend<EncodedKey> backend,
      KeyedStateStore state,
      MemberLayout layout,
      HeapBudget.Share heap) {
    this.backend = backend;
    this.layout = layout;
    Supplier<GroupAccumulators> ofLog = layout.aggregates().summaries();
    summaries = layout.changes() ? layout.aggregates().retractable() : unused -> ofLog.get();
    BytePrimitiveArraySerializer bytes = BytePrimitiveArraySerializer.INSTANCE;
    groups =
        new WriteBackCache<>(
            new StoredGroups(state.getState(new ValueStateDescriptor<>(GROUPS, bytes))), heap);
    nodes =
        new WriteBackCache<>(
            new StoredNodes(
                state.getMapState(
                    new MapStateDescriptor<>("nodes", LongSerializer.INSTANCE, bytes))),
            heap);
  }

  /** One group. It is freed when it has no members, and consumers have no row of it. */
  final class Entry implements SortedBag.Nodes {
    final EncodedKey key;
    final GroupAccumulators summary = summaries.apply(this);
    long members;

    /** A result row with only the by columns, as its first member had them. */
    byte[] label = NO_ROW;

    /** The row that consumers have. */
    byte[] sent = NO_ROW;

    /** Whether a timer is set to send its changes. */
    boolean waits;

    private long lastNode;

    private Entry(EncodedKey key) {
      this.key = key;
    }

    @Override
    public long newId() {
      return ++lastNode;
    }

    @Override
    public SortedBag.Node get(long id) {
      try {
        return nodes.get(new NodeId(key, id));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void put(long id, SortedBag.Node node) {
      try {
        nodes.put(new NodeId(key, id), node);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** A group without members if there is none. */
  Entry get(EncodedKey key) throws IOException {
    return groups.get(key);
  }

  /** Must follow each change of a group. */
  void put(Entry group) throws IOException {
    groups.put(group.key, group);
  }

  void flush() throws IOException {
    groups.flush();
    nodes.flush();
  }

  private final class StoredGroups implements WriteBackCache.Backing<EncodedKey, Entry> {
    private final ValueState<byte[]> state;

    StoredGroups(ValueState<byte[]> state) {
      this.state = state;
    }

    @Override
    public Entry load(EncodedKey key) throws IOException {
      backend.setCurrentKey(key);
      Entry group = new Entry(key);
      byte[] bytes = state.value();
      if (bytes != null) {
        DataInputView source = new DataInputDeserializer(bytes, 1, bytes.length - 1);
        group.members = source.readLong();
        group.lastNode = source.readLong();
        group.waits = source.readBoolean();
        group.label = BytePrimitiveArraySerializer.INSTANCE.deserialize(source);
        group.sent = BytePrimitiveArraySerializer.INSTANCE.deserialize(source);
        group.summary.merge(source);
      }
      return group;
    }

    @Override
    public void store(EncodedKey key, Entry group) throws IOException {
      backend.setCurrentKey(key);
      if (group.members == 0 && group.sent.length == 0 && !group.waits) {
        state.clear();
        return;
      }
      stored.clear();
      stored.writeByte(LAYOUT);
      stored.writeLong(group.members);
      stored.writeLong(group.lastNode);
      stored.writeBoolean(group.waits);
      BytePrimitiveArraySerializer.INSTANCE.serialize(group.label, stored);
      BytePrimitiveArraySerializer.INSTANCE.serialize(group.sent, stored);
      group.summary.write(stored);
      state.update(stored.getCopyOfBuffer());
    }

    @Override
    public long bytes(Entry group) {
      return layout.aggregates().summaryBytes(0)
          + 2L * (group.label.length + group.sent.length)
          + (group.summary instanceof RetractableAccumulators trees ? trees.rootBytes() : 0);
    }
  }

  private final class StoredNodes implements WriteBackCache.Backing<NodeId, SortedBag.Node> {
    private final MapState<Long, byte[]> state;

    StoredNodes(MapState<Long, byte[]> state) {
      this.state = state;
    }

    @Override
    public SortedBag.Node load(NodeId id) throws Exception {
      backend.setCurrentKey(id.group);
      return SortedBag.Node.read(new DataInputDeserializer(requireNonNull(state.get(id.number))));
    }

    @Override
    public void store(NodeId id, SortedBag.Node node) throws Exception {
      backend.setCurrentKey(id.group);
      if (node.isEmpty()) {
        state.remove(id.number);
      } else {
        stored.clear();
        node.write(stored);
        state.put(id.number, stored.getCopyOfBuffer());
      }
    }

    @Override
    public long bytes(SortedBag.Node node) {
      return node.bytes();
    }
  }
}
