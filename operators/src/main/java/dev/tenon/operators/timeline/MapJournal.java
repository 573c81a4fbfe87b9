package dev.tenon.operators.timeline;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * The changes to a {@link PagedMap} since its pages were last written, in order. With many keys, a
 * few scattered changes touch most pages, and a checkpoint is far cheaper if it stores only these.
 * A record is the lengths of the key and the value (-1 for a removal), then both.
 */
final class MapJournal {
  /** What replays the changes. */
  interface Target {
    void apply(byte[] key, byte @Nullable [] value) throws Exception;
  }

  private static final int PAGE_BYTES = 30 << 10;

  private final MapState<Long, byte[]> pages;
  private final EventBuffer buffer = new EventBuffer();
  private final List<byte[]> unstored = new ArrayList<>();
  private long storedPages;
  private long size;
  private long memory;
  private boolean abandoned;

  MapJournal(MapState<Long, byte[]> pages) {
    this.pages = pages;
  }

  void restore(DataInputView header, Target target) throws Exception {
    storedPages = header.readLong();
    for (long number = 0; number < storedPages; number++) {
      byte[] page = pages.get(id(number));
      size += page.length;
      for (int at = 0; at < page.length; ) {
        int lengths = at;
        int keyEnd = at + Long.BYTES + (int) Event.INTS.get(page, lengths);
        int valueLength = (int) Event.INTS.get(page, lengths + Integer.BYTES);
        at = keyEnd + Math.max(0, valueLength);
        target.apply(
            Arrays.copyOfRange(page, lengths + Long.BYTES, keyEnd),
            valueLength < 0 ? null : Arrays.copyOfRange(page, keyEnd, at));
      }
    }
  }

  /** Notes a change, unless the journal would outgrow {@code most} bytes, which abandons it. */
  void add(byte[] key, byte[] value, int length, long most) {
    if (abandoned) {
      return;
    }
    int before = buffer.size();
    buffer.addLong((long) length << 32 | key.length);
    buffer.addBytes(key, key.length);
    buffer.addBytes(value, Math.max(0, length));
    size += buffer.size() - before;
    memory += buffer.size() - before;
    if (size > most) {
      abandoned = true;
      dropUnstored();
    } else if (buffer.size() >= PAGE_BYTES) {
      unstored.add(buffer.take());
    }
  }

  /** Whether it lacks changes, so that the map must write its pages. */
  boolean isAbandoned() {
    return abandoned;
  }

  long memory() {
    return memory;
  }

  void store(DataOutputView header) throws Exception {
    if (buffer.size() > 0) {
      unstored.add(buffer.take());
    }
    for (byte[] page : unstored) {
      pages.put(id(storedPages++), page);
    }
    dropUnstored();
    header.writeLong(storedPages);
  }

  /** Starts again, once the map has written its pages. */
  void clear() throws Exception {
    while (storedPages > 0) {
      pages.remove(id(--storedPages));
    }
    dropUnstored();
    size = 0;
    abandoned = false;
  }

  private void dropUnstored() {
    unstored.clear();
    buffer.clear();
    memory = 0;
  }

  private static long id(long number) {
    return Long.MIN_VALUE + number;
  }
}
