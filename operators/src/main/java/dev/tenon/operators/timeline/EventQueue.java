package dev.tenon.operators.timeline;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * One shard's events that are not yet due, in any number. New events gather unsorted, become a
 * sorted {@link Run} when one of them is due, and leave by a merge of the runs. Small runs are
 * merged when there are many, so the queue needs little memory however long time stands still.
 */
final class EventQueue {
  private static final int PAGE_BYTES = 15 << 10;
  private static final int EVENT_OBJECT_BYTES = 48;
  private static final int MOST_RUNS = 16;
  private static final int MOST_UNSTORED_MERGE_BYTES = 1 << 20;

  private final MapState<Long, byte[]> pages;
  private final PriorityQueue<Run> runs = new PriorityQueue<>();
  private final EventBuffer buffer = new EventBuffer();
  private List<Event> unsorted = new ArrayList<>();
  private long earliestUnsorted = Long.MAX_VALUE;
  private long nextPage = 1;
  private long memory;

  EventQueue(MapState<Long, byte[]> pages) {
    this.pages = pages;
  }

  void restore(DataInputView header) throws Exception {
    nextPage = header.readLong();
    for (int count = header.readInt(); count > 0; count--) {
      runs.add(Run.restore(pages, header));
    }
  }

  /** Writes every event to state, and where to find them to the header. */
  void store(DataOutputView header) throws Exception {
    sort();
    header.writeLong(nextPage);
    header.writeInt(runs.size());
    for (Run run : runs) {
      run.store();
      run.describe(header);
    }
    memory = 0;
  }

  /** The bytes that {@link #store} would free. */
  long memory() {
    return memory;
  }

  /** The event's bytes must stay as they are. */
  void add(Event event) {
    unsorted.add(event);
    earliestUnsorted = Math.min(earliestUnsorted, event.millis());
    memory += event.end() - event.start + EVENT_OBJECT_BYTES;
  }

  boolean hasDue(long horizon) {
    return hasUnsortedDue(horizon) || hasSortedDue(horizon);
  }

  /**
   * Hands over, in order, the events up to and including a millisecond. Those that the consumer
   * adds meanwhile come no sooner than their turn, but may come later.
   */
  void drain(long horizon, ThrowingConsumer<Event, Exception> consumer) throws Exception {
    while (hasDue(horizon)) {
      if (hasUnsortedDue(horizon)) {
        sort();
      }
      while (hasSortedDue(horizon)) {
        consumer.accept(takeFirst(runs));
      }
    }
  }

  private boolean hasUnsortedDue(long horizon) {
    return !unsorted.isEmpty() && earliestUnsorted <= horizon;
  }

  private boolean hasSortedDue(long horizon) {
    return !runs.isEmpty() && runs.element().head().millis() <= horizon;
  }

  private Event takeFirst(PriorityQueue<Run> from) throws Exception {
    Run run = from.remove();
    Event first = run.head();
    memory -= run.unstoredBytes();
    if (run.advance()) {
      memory += run.unstoredBytes();
      from.add(run);
    }
    return first;
  }

  private void sort() throws Exception {
    if (unsorted.isEmpty()) {
      return;
    }
    List<Event> events = unsorted;
    unsorted = new ArrayList<>();
    memory -= (long) events.size() * EVENT_OBJECT_BYTES;
    earliestUnsorted = Long.MAX_VALUE;
    events.sort(null);
    Run run = new Run(pages, nextPage);
    for (Event event : events) {
      write(event, run);
    }
    finish(run);
    if (runs.size() > MOST_RUNS) {
      mergeSmallRuns();
    }
  }

  private void mergeSmallRuns() throws Exception {
    List<Run> smallest =
        runs.stream()
            .sorted(Comparator.comparingLong(Run::bytesLeft))
            .limit(MOST_RUNS / 2)
            .toList();
    runs.removeAll(smallest);
    PriorityQueue<Run> sources = new PriorityQueue<>(smallest);
    Run merged = new Run(pages, nextPage);
    while (!sources.isEmpty()) {
      write(takeFirst(sources), merged);
      if (merged.unstoredBytes() > MOST_UNSTORED_MERGE_BYTES) {
        merged.store();
      }
    }
    finish(merged);
    memory += merged.unstoredBytes();
  }

  private void write(Event event, Run run) {
    if (buffer.size() >= PAGE_BYTES) {
      endPage(run);
    }
    buffer.add(event);
  }

  private void finish(Run run) {
    endPage(run);
    runs.add(run);
  }

  private void endPage(Run run) {
    run.append(buffer.take());
    nextPage++;
  }
}
