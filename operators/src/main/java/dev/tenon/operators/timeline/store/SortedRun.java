package dev.tenon.operators.timeline.store;

import java.io.IOException;
import java.util.ArrayDeque;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * Sorted events in consecutive pages, read once from the front. The last pages stay in memory until
 * {@link #store}, so a run that is read soon never reaches the state backend.
 */
final class SortedRun implements Comparable<SortedRun> {
  private final MapState<Long, byte[]> pages;
  private final ArrayDeque<byte[]> unstored = new ArrayDeque<>();
  private final Event head = new Event();
  private long page;
  private long end;
  private long bytesLeft;
  private long unstoredBytes;

  SortedRun(MapState<Long, byte[]> pages, long firstPage) {
    this.pages = pages;
    this.page = firstPage;
    this.end = firstPage;
  }

  static SortedRun restore(MapState<Long, byte[]> pages, DataInputView header) throws Exception {
    SortedRun run = new SortedRun(pages, header.readLong());
    run.end = header.readLong();
    run.bytesLeft = header.readLong();
    run.head.pointTo(pages.get(run.page), header.readInt());
    return run;
  }

  void describe(DataOutputView header) throws IOException {
    header.writeLong(page);
    header.writeLong(end);
    header.writeLong(bytesLeft);
    header.writeInt(head.start());
  }

  void append(byte[] events) {
    if (page == end) {
      head.pointTo(events, 0);
    }
    unstored.add(events);
    end++;
    bytesLeft += events.length;
    unstoredBytes += events.length;
  }

  void store() throws Exception {
    while (!unstored.isEmpty()) {
      pages.put(end - unstored.size(), unstored.remove());
    }
    unstoredBytes = 0;
  }

  Event head() {
    return head;
  }

  /** Drops the head, and returns whether there is another. */
  boolean advance() throws Exception {
    int next = head.end();
    bytesLeft -= next - head.start();
    if (next < head.bytes().length) {
      head.pointTo(head.bytes(), next);
      return true;
    }
    if (isStored()) {
      pages.remove(page);
    } else {
      unstoredBytes -= unstored.remove().length;
    }
    if (++page == end) {
      return false;
    }
    head.pointTo(isStored() ? pages.get(page) : unstored.element(), 0);
    return true;
  }

  long bytesLeft() {
    return bytesLeft;
  }

  long unstoredBytes() {
    return unstoredBytes;
  }

  private boolean isStored() {
    return page < end - unstored.size();
  }

  @Override
  public int compareTo(SortedRun other) {
    return head.compareTo(other.head);
  }
}
