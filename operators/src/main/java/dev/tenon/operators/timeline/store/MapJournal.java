package dev.tenon.operators.timeline.store;

import java.util.Arrays;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * The changes to a {@link PagedMap} since its pages were last written, in order. With many keys, a
 * few scattered changes touch most pages, and a checkpoint is far cheaper if it stores only these.
 * A record is an entry as a {@link MapPage} has it; a value length of -1 is a removal.
 */
final class MapJournal {
  /** What replays the changes. */
  interface Target {
    void apply(MapKey key, byte @Nullable [] value) throws Exception;
  }

  private static final int PAGE_BYTES = 30 << 10;
  private static final long REMOVAL = -1L << Integer.SIZE;

  private final MapState<Long, byte[]> pages;
  private final EventBuffer buffer = new EventBuffer();
  private long storedPages;
  private long storedBytes;

  MapJournal(MapState<Long, byte[]> pages) {
    this.pages = pages;
  }

  void restore(DataInputView header, Target target) throws Exception {
    storedPages = header.readLong();
    for (long number = 0; number < storedPages; number++) {
      byte[] page = pages.get(id(number));
      storedBytes += page.length;
      for (int at = 0; at < page.length; ) {
        int keyStart = at + MapPage.ENTRY_HEADER;
        int keyEnd = keyStart + (int) Event.INTS.get(page, at);
        int valueLength = (int) Event.INTS.get(page, at + Integer.BYTES);
        at = keyEnd + Math.max(0, valueLength);
        target.apply(
            MapKey.of(Arrays.copyOfRange(page, keyStart, keyEnd)),
            valueLength < 0 ? null : Arrays.copyOfRange(page, keyEnd, at));
      }
    }
  }

  long size() {
    return storedBytes + buffer.size();
  }

  void addEntry(byte[] entries, int at, int length) throws Exception {
    buffer.addBytes(entries, at, length);
    endPageFrom(PAGE_BYTES);
  }

  void addRemoval(MapKey key) throws Exception {
    buffer.addLong(REMOVAL | key.length());
    buffer.addBytes(key.toBytes(), 0, key.length());
    endPageFrom(PAGE_BYTES);
  }

  void store(DataOutputView header) throws Exception {
    endPageFrom(1);
    header.writeLong(storedPages);
  }

  /** Starts again, once the map has written its pages. */
  void clear() throws Exception {
    while (storedPages > 0) {
      pages.remove(id(--storedPages));
    }
    buffer.clear();
    storedBytes = 0;
  }

  private void endPageFrom(int leastBytes) throws Exception {
    if (buffer.size() >= leastBytes) {
      storedBytes += buffer.size();
      pages.put(id(storedPages++), buffer.take());
    }
  }

  private static long id(long number) {
    return Long.MIN_VALUE + number;
  }
}
