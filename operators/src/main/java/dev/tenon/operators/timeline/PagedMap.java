package dev.tenon.operators.timeline;

import java.util.Arrays;
import java.util.function.IntPredicate;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * One shard's values by key, in a linear hash table whose buckets are pages of a few kilobytes. A
 * page is read from state when first used. A checkpoint stores the {@link MapJournal} of changes
 * or, once that has outgrown the table, the changed pages. Either way one state call serves dozens
 * of keys.
 */
public final class PagedMap {
  private static final int SPLIT_BYTES = 3 << 10;
  private static final int JOIN_BYTES = 1 << 10;

  /**
   * The journal's largest size, in sizes of the table. More would write less and restore slower.
   */
  private static final int JOURNAL_TIMES = 3;

  private final MapState<Long, byte[]> pages;
  private final MapJournal journal;
  private @Nullable MapPage[] cached = new MapPage[1];
  private int pageCount = 1;
  private long size;
  private int storedPageCount = 1;
  private long storedSize;
  private long memory;

  PagedMap(MapState<Long, byte[]> pages) {
    this.pages = pages;
    this.journal = new MapJournal(pages);
  }

  void restore(DataInputView header) throws Exception {
    storedPageCount = header.readInt();
    storedSize = header.readLong();
    pageCount = storedPageCount;
    size = storedSize;
    cached = new MapPage[pageCount];
    journal.restore(
        header,
        (key, value) -> {
          if (value == null) {
            unset(key);
          } else {
            set(key, value, value.length);
          }
        });
  }

  /** Writes the changes to state, and where to find them to the header. */
  void store(DataOutputView header) throws Exception {
    if (journal.isAbandoned()) {
      storePages();
    }
    header.writeInt(storedPageCount);
    header.writeLong(storedSize);
    journal.store(header);
  }

  /**
   * Writes the changed pages and frees all. The header must be stored before the next checkpoint.
   */
  void evict() throws Exception {
    storePages();
    Arrays.fill(cached, null);
    memory = 0;
  }

  private void storePages() throws Exception {
    for (int number = 0; number < pageCount; number++) {
      MapPage page = cached[number];
      byte[] changed = page == null ? null : page.takeChanges();
      if (changed != null && changed.length == 0) {
        pages.remove(id(number));
      } else if (changed != null) {
        pages.put(id(number), changed);
      }
    }
    for (int dropped = pageCount; dropped < storedPageCount; dropped++) {
      pages.remove(id(dropped));
    }
    storedPageCount = pageCount;
    storedSize = size;
    journal.clear();
  }

  long memory() {
    return memory + journal.memory();
  }

  /** A copy of the key's value. */
  public byte @Nullable [] get(byte[] key) throws Exception {
    int hash = MapPage.hash(key, 0, key.length);
    MapPage page = page(numberOf(hash));
    int entry = page.find(hash, key);
    return entry < 0 ? null : page.value(entry);
  }

  /** Sets the key's value to the first bytes of an array. */
  public void put(byte[] key, byte[] value, int length) throws Exception {
    set(key, value, length);
    journal.add(key, value, length, longestJournal());
  }

  public void remove(byte[] key) throws Exception {
    unset(key);
    journal.add(key, key, -1, longestJournal());
  }

  private long longestJournal() {
    return pageCount == 1 ? 0 : JOURNAL_TIMES * size;
  }

  private void set(byte[] key, byte[] value, int length) throws Exception {
    int hash = MapPage.hash(key, 0, key.length);
    MapPage page = page(numberOf(hash));
    size -= page.size();
    memory -= page.memory();
    page.put(hash, key, value, length);
    size += page.size();
    memory += page.memory();
    if (size > (long) pageCount * SPLIT_BYTES) {
      addPage();
    }
  }

  private void unset(byte[] key) throws Exception {
    int hash = MapPage.hash(key, 0, key.length);
    MapPage page = page(numberOf(hash));
    int entry = page.find(hash, key);
    if (entry >= 0) {
      size -= page.size();
      page.remove(entry);
      size += page.size();
    }
    while (pageCount > 1 && size < (long) pageCount * JOIN_BYTES) {
      dropLastPage();
    }
  }

  private int numberOf(int hash) {
    int half = Integer.highestOneBit(pageCount);
    int number = hash & (2 * half - 1);
    return number < pageCount ? number : number - half;
  }

  private void addPage() throws Exception {
    int added = pageCount++;
    if (added == cached.length) {
      cached = Arrays.copyOf(cached, 2 * added);
    }
    MapPage page = cache(added, new byte[0]);
    move(page(parentOf(added)), page, hash -> numberOf(hash) == added);
  }

  private void dropLastPage() throws Exception {
    int dropped = --pageCount;
    MapPage page = page(dropped);
    move(page, page(parentOf(dropped)), hash -> true);
    memory -= page.memory();
    cached[dropped] = null;
  }

  private void move(MapPage from, MapPage to, IntPredicate moves) {
    memory -= from.memory() + to.memory();
    from.moveTo(to, moves);
    memory += from.memory() + to.memory();
  }

  private MapPage page(int number) throws Exception {
    MapPage page = cached[number];
    if (page != null) {
      return page;
    }
    byte[] stored = pages.get(id(number));
    // The heap backend hands out the array that a running checkpoint may be writing.
    return cache(number, stored == null ? new byte[0] : stored.clone());
  }

  private MapPage cache(int number, byte[] bytes) {
    MapPage page = new MapPage(bytes);
    cached[number] = page;
    memory += page.memory();
    return page;
  }

  private static int parentOf(int number) {
    return number - Integer.highestOneBit(number);
  }

  private static long id(int number) {
    return -1L - number;
  }
}
