package dev.tenon.operators.view;

import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.live.keyed.WriteBackCache;
import dev.tenon.operators.memory.HeapBudget;
import dev.tenon.operators.view.Bucket.Shelf;
import dev.tenon.schemas.layout.JoinSide;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.IntPredicate;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.jspecify.annotations.Nullable;

/**
 * Both sides' rows by join key, in keyed state behind a cache. A side of a key grows and shrinks
 * one page at a time (linear hashing), so a change costs one small page however crowded its key is,
 * and a scan needs one page in memory.
 */
final class RowStore {
  static final String BUCKETS = "buckets";
  private static final int PAGE_BYTES = 4096;

  private final KeyedStateBackend<EncodedKey> backend;
  private final StoredBuckets stored;
  private final JoinSides sides;
  private final WriteBackCache<EncodedKey, Bucket> buckets;
  private final WriteBackCache<PageId, byte[]> pages;

  private record PageId(EncodedKey joinKey, int number) {
    static PageId of(Bucket bucket, JoinSide side, int index) {
      return new PageId(bucket.key(), side == JoinSide.LEFT ? index : -index);
    }
  }

  /** The row that an update replaced, and the join key's bucket after it. */
  record Replaced(byte @Nullable [] row, Bucket bucket) {}

  RowStore(
      KeyedStateBackend<EncodedKey> backend,
      KeyedStateStore state,
      JoinSides sides,
      HeapBudget.Share heap) {
    this.backend = backend;
    this.sides = sides;
    this.stored =
        new StoredBuckets(
            state.getState(new ValueStateDescriptor<>(BUCKETS, new Bucket.Serializer())));
    this.buckets = new WriteBackCache<>(stored, heap);
    MapStateDescriptor<Integer, byte[]> furtherPages =
        new MapStateDescriptor<>(
            "pages", IntSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE);
    this.pages = new WriteBackCache<>(new StoredPages(state.getMapState(furtherPages)), heap);
  }

  Bucket bucket(EncodedKey joinKey) throws IOException {
    return buckets.get(joinKey);
  }

  Replaced apply(JoinSide side, RowUpdate update) throws IOException {
    Bucket bucket = bucket(update.joinKey());
    Shelf shelf = bucket.shelf(side);
    int index = pageOf(update.rowKey().hashCode(), shelf.pages());
    byte[] page = page(bucket, side, index);
    int at = RowPage.find(page, update.rowKey());
    byte[] old = RowPage.row(page, at);
    if (!Arrays.equals(old, update.row())) {
      byte[] edited = RowPage.with(page, at, update.rowKey(), update.row());
      long rows = shelf.rows() + (old == null ? 1 : 0) - (update.row() == null ? 1 : 0);
      long bytes = shelf.bytes() + edited.length - page.length;
      bucket = bucket.with(side, new Shelf(rows, bytes, shelf.pages(), shelf.first()));
      bucket = resize(withPage(bucket, side, index, edited), side);
      buckets.put(bucket.key(), bucket);
    }
    return new Replaced(old, bucket);
  }

  void forEachRow(Bucket bucket, JoinSide side, BucketRow.Visitor visitor) throws IOException {
    for (int index = 0; index < bucket.shelf(side).pages(); index++) {
      RowPage.forEach(page(bucket, side, index), sides.table(side).width(), visitor);
    }
  }

  /** A bucket that has not changed since the last {@link #flush}, without caching it. */
  Bucket stored(EncodedKey joinKey) throws IOException {
    return stored.load(joinKey);
  }

  /** Writes all changes to keyed state. Like any call here, it may change the current key. */
  void flush() throws IOException {
    buckets.flush();
    pages.flush();
  }

  private static int pageOf(int hash, int pages) {
    int half = Integer.highestOneBit(pages);
    int index = hash & (2 * half - 1);
    return index < pages ? index : index - half;
  }

  private Bucket resize(Bucket bucket, JoinSide side) throws IOException {
    Shelf shelf = bucket.shelf(side);
    int count = shelf.pages();
    if (shelf.bytes() > (long) count * PAGE_BYTES && shelf.rows() > count) {
      return split(bucket, side, count);
    }
    while (count > 1 && (shelf.bytes() < (long) count * PAGE_BYTES / 4 || shelf.rows() < count)) {
      bucket = merge(bucket, side, --count);
    }
    return bucket;
  }

  private Bucket split(Bucket bucket, JoinSide side, int added) throws IOException {
    int source = added - Integer.highestOneBit(added);
    byte[] page = page(bucket, side, source);
    IntPredicate leaves = hash -> pageOf(hash, added + 1) == added;
    pages.put(PageId.of(bucket, side, added), RowPage.filter(page, leaves));
    return withCount(
        withPage(bucket, side, source, RowPage.filter(page, leaves.negate())), side, added + 1);
  }

  private Bucket merge(Bucket bucket, JoinSide side, int last) throws IOException {
    int target = last - Integer.highestOneBit(last);
    byte[] both = RowPage.concat(page(bucket, side, target), page(bucket, side, last));
    pages.put(PageId.of(bucket, side, last), RowPage.EMPTY);
    return withCount(withPage(bucket, side, target, both), side, last);
  }

  private byte[] page(Bucket bucket, JoinSide side, int index) throws IOException {
    return index == 0 ? bucket.shelf(side).first() : pages.get(PageId.of(bucket, side, index));
  }

  private Bucket withPage(Bucket bucket, JoinSide side, int index, byte[] page) throws IOException {
    if (index > 0) {
      pages.put(PageId.of(bucket, side, index), page);
      return bucket;
    }
    Shelf shelf = bucket.shelf(side);
    return bucket.with(side, new Shelf(shelf.rows(), shelf.bytes(), shelf.pages(), page));
  }

  private static Bucket withCount(Bucket bucket, JoinSide side, int count) {
    Shelf shelf = bucket.shelf(side);
    return bucket.with(side, new Shelf(shelf.rows(), shelf.bytes(), count, shelf.first()));
  }

  private final class StoredBuckets implements WriteBackCache.Backing<EncodedKey, Bucket> {
    private final ValueState<Bucket> state;

    StoredBuckets(ValueState<Bucket> state) {
      this.state = state;
    }

    @Override
    public Bucket load(EncodedKey key) throws IOException {
      backend.setCurrentKey(key);
      Bucket bucket = state.value();
      return bucket == null ? Bucket.empty(key) : bucket;
    }

    @Override
    public void store(EncodedKey key, Bucket bucket) throws IOException {
      backend.setCurrentKey(key);
      if (bucket.rows(JoinSide.LEFT) + bucket.rows(JoinSide.RIGHT) == 0) {
        state.clear();
      } else {
        state.update(bucket);
      }
    }

    @Override
    public long bytes(Bucket bucket) {
      return (long) bucket.key().bytes().length
          + bucket.left().first().length
          + bucket.right().first().length;
    }
  }

  private final class StoredPages implements WriteBackCache.Backing<PageId, byte[]> {
    private final MapState<Integer, byte[]> state;

    StoredPages(MapState<Integer, byte[]> state) {
      this.state = state;
    }

    @Override
    public byte[] load(PageId id) throws Exception {
      backend.setCurrentKey(id.joinKey);
      byte[] page = state.get(id.number);
      return page == null ? RowPage.EMPTY : page;
    }

    @Override
    public void store(PageId id, byte[] page) throws Exception {
      backend.setCurrentKey(id.joinKey);
      if (page.length == 0) {
        state.remove(id.number);
      } else {
        state.put(id.number, page);
      }
    }

    @Override
    public long bytes(byte[] page) {
      return page.length;
    }
  }
}
