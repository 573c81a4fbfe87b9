package dev.tenon.operators.timeline;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.live.PublishedGeneration;
import dev.tenon.operators.timeline.store.MapKey;
import dev.tenon.operators.timeline.store.Shard;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * What a {@link TimelineOperator} keeps while it makes its state again from its inputs' history.
 *
 * <p>Each shard is emptied, but for how far its time had come: the cut. Whatever goes out up to the
 * cut had gone out before, so it is history, for new consumers only. With a cut at 7, a left row at
 * 6 is history, and one at 9 waits as it did and is news. New rows of the first input are held
 * until the history is through, so that none is taken for an old one. Every method works on the
 * shard that is Flink's current key.
 */
final class Replay {
  private static final long HEADER = -1;

  /** How far a shard's time had come, and how many blocks it holds. */
  record Cut(long watermark, long horizon, long blocks) {}

  private final int generation;
  private final PublishedGeneration publication;
  private final ListState<Integer> storedGeneration;
  private final MapState<Long, byte[]> pages;
  private final boolean begins;

  /** Takes the generation of the step's last replay, or 0. */
  Replay(int generation, StateInitializationContext context) throws Exception {
    this.generation = generation;
    this.publication = new PublishedGeneration(context);
    this.storedGeneration =
        context
            .getOperatorStateStore()
            .getUnionListState(new ListStateDescriptor<>("replayed", IntSerializer.INSTANCE));
    this.pages =
        context
            .getKeyedStateStore()
            .getMapState(
                new MapStateDescriptor<>(
                    "replay", LongSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE));
    int begun = 0;
    for (int stored : storedGeneration.get()) {
      begun = stored;
    }
    begins = begun < generation;
    if (begins) {
      publication.set(PublishedGeneration.NEVER);
    } else if (generation == 0) {
      end();
    }
  }

  /** Whether the shards still have the state that is to be replaced. */
  boolean begins() {
    return begins;
  }

  boolean isUnderWay() {
    return !publication.isLive();
  }

  /**
   * Empties a shard, but for what its keys still owe. Every key that has rows in hand has an event
   * in the queue.
   */
  Shard emptied(int flinkKey, MapState<Long, byte[]> shardPages, TimelineOperator operator)
      throws Exception {
    Shard old = new Shard(flinkKey, shardPages);
    store(new Cut(old.watermark(), old.horizon(), 0));
    Map<MapKey, List<TimestampData>> owed = new HashMap<>();
    if (old.watermark() > Long.MIN_VALUE) {
      old.drain(
          Long.MAX_VALUE,
          Shard.newBatch(),
          event -> {
            List<TimestampData> first =
                owed.containsKey(event.key()) ? List.of() : operator.firstUnsent(event.key(), old);
            if (!first.isEmpty()) {
              owed.put(event.key().copy(), first);
            }
          });
    }
    shardPages.clear();
    Shard shard = new Shard(flinkKey, shardPages);
    for (Map.Entry<MapKey, List<TimestampData>> key : owed.entrySet()) {
      operator.oweFrom(key.getKey(), key.getValue(), shard, old.horizon());
    }
    return shard;
  }

  Cut cut() throws Exception {
    ByteBuffer header = ByteBuffer.wrap(requireNonNull(pages.get(HEADER)));
    return new Cut(header.getLong(), header.getLong(), header.getLong());
  }

  void hold(byte[] block) throws Exception {
    Cut cut = cut();
    pages.put(cut.blocks, block);
    store(new Cut(cut.watermark, cut.horizon, cut.blocks + 1));
  }

  void end() {
    publication.set(Math.max(1, generation));
  }

  /** Hands over the held blocks in order, and forgets the shard. */
  void release(ThrowingConsumer<byte[], Exception> consumer) throws Exception {

    for (long number = 0, count = cut().blocks; number < count; number++) {
      consumer.accept(pages.get(number));
    }
    pages.clear();
  }

  private void store(Cut cut) throws Exception {
    pages.put(
        HEADER,
        ByteBuffer.allocate(3 * Long.BYTES)
            .putLong(cut.watermark)
            .putLong(cut.horizon)
            .putLong(cut.blocks)
            .array());
  }

  void snapshot() throws Exception {
    publication.snapshot();
    storedGeneration.update(List.of(generation));
  }
}
