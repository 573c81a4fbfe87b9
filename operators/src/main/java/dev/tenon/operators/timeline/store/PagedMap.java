package dev.tenon.operators.timeline.store;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * One shard's values by key, in a linear hash table whose buckets are pages of a few kilobytes. A
 * page is read from state when first used. A checkpoint adds each changed entry once to the {@link
 * MapJournal} or, if most have changed or the journal has outgrown the table, stores the changed
 * pages. Either way one state call serves dozens of keys.
 */
public final class PagedMap {
  private static final int SPLIT_BYTES = 8 << 10;
  private static final int JOIN_BYTES = 2 << 10;

  /**
   * The journal's largest size, in sizes of the table. More would write less and restore slower.
   */
  private static final int JOURNAL_TIMES = 3;

  private final MapState<Long, byte[]> pages;
  private final MapJournal journal;
  private final EventBuffer found = new EventBuffer();
  private @Nullable MapPage[] cached = new MapPage[1];
  private int pageCount = 1;
  private long size;
  private int storedPageCount = 1;
  private long storedSize;
  private long memory;
  private boolean changed;

  @SuppressWarnings("UnusedVariable") // keeps the compiler from dropping the reads of prefetch
  private int touched;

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
            put(key, value, value.length);
          }
        });
    clearMarks();
  }

  /** Writes the changes to state, and where to find them to the header. */
  void store(DataOutputView header) throws Exception {
    if (changed) {
      long changedBytes = cachedPages().stream().mapToLong(MapPage::changedBytes).sum();
      if (pageCount == 1
          || 2 * changedBytes > size
          || journal.size() + changedBytes > JOURNAL_TIMES * size) {
        storePages();
      } else {
        for (MapPage page : cachedPages()) {
          page.writeChanges(journal);
        }
      }
      clearMarks();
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
    changed = false;
  }

  private void storePages() throws Exception {
    for (int number = 0; number < pageCount; number++) {
      MapPage page = cached[number];
      byte[] bytes = page == null ? null : page.takeIfChanged();
      if (bytes != null && bytes.length == 0) {
        pages.remove(id(number));
      } else if (bytes != null) {
        pages.put(id(number), bytes);
      }
    }
    for (int dropped = pageCount; dropped < storedPageCount; dropped++) {
      pages.remove(id(dropped));
    }
    storedPageCount = pageCount;
    storedSize = size;
    journal.clear();
  }

  private void clearMarks() {
    cachedPages().forEach(MapPage::clearMarks);
    changed = false;
  }

  private List<MapPage> cachedPages() {
    return Arrays.stream(cached).filter(Objects::nonNull).toList();
  }

  long memory() {
    return memory;
  }

  /**
   * Brings the entries for some events' keys into the processor's cache. These reads do not depend
   * on each other, so their waits for memory overlap, as those of one lookup after another cannot.
   */
  void prefetch(Event[] events, int count) {
    if (pageCount == 1) {
      return;
    }
    int sum = 0;
    for (int i = 0; i < count; i++) {
      int hash = events[i].key().hash();
      MapPage page = cached[numberOf(hash)];
      sum += page == null ? 0 : page.touchSlot(hash);
    }
    for (int i = 0; i < count; i++) {
      int hash = events[i].key().hash();
      MapPage page = cached[numberOf(hash)];
      sum += page == null ? 0 : page.touchEntry(hash);
    }
    touched = sum;
  }

  /** Puts the key's value in place of what a buffer holds, and returns whether there is one. */
  public boolean read(MapKey key, EventBuffer value) throws Exception {
    MapPage page = page(numberOf(key.hash()));
    int slot = page.find(key);
    value.clear();
    if (slot != MapPage.ABSENT) {
      page.copyValue(slot, value);
    }
    return slot != MapPage.ABSENT;
  }

  /** A copy of the key's value. */
  public byte @Nullable [] get(MapKey key) throws Exception {
    return read(key, found) ? found.take() : null;
  }

  /** Sets the key's value to the first bytes of an array. */
  public void put(MapKey key, byte[] value, int length) throws Exception {
    changed = true;
    MapPage page = page(numberOf(key.hash()));
    int slot = page.find(key);
    if (slot != MapPage.ABSENT && page.overwrite(slot, value, length)) {
      return;
    }
    size -= page.size();
    memory -= page.memory();
    page.append(slot, key, value, length);
    size += page.size();
    memory += page.memory();
    if (size > (long) pageCount * SPLIT_BYTES) {
      addPage();
    }
  }

  public void remove(MapKey key) throws Exception {
    if (unset(key)) {
      journal.addRemoval(key);
    }
  }

  /** Returns whether it removed an entry that the last checkpoint has. */
  private boolean unset(MapKey key) throws Exception {
    MapPage page = page(numberOf(key.hash()));
    int slot = page.find(key);
    if (slot == MapPage.ABSENT) {
      return false;
    }
    changed = true;
    boolean wasStored = !page.isNew(slot);
    size -= page.size();
    page.remove(slot);
    size += page.size();
    while (pageCount > 1 && size < (long) pageCount * JOIN_BYTES) {
      dropLastPage();
    }
    return wasStored;
  }

  private int numberOf(int hash) {
    int half = Integer.highestOneBit(pageCount);
    int number = hash & (2 * half - 1);
    // Without a branch, which would be mispredicted for up to half of the keys.
    return number - (half & (pageCount - 1 - number) >> 31);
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
