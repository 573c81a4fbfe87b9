package dev.tenon.operators.timeline.store;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * One shard's events that are not yet due, in any number. New events gather as {@link
 * PendingEvents}, which are sorted when one of them is due. Those that must wait longer become a
 * {@link SortedRun}, and events leave by a merge of the arrivals and the runs. Small runs are
 * merged when there are many, so the queue needs little memory however long time stands still.
 */
public final class EventQueue {
  /** Takes the first events of the array that {@link #drain} was given. */
  interface BatchConsumer {
    void accept(int count) throws Exception;
  }

  private static final int PAGE_BYTES = 15 << 10;
  private static final int MOST_RUNS = 16;
  private static final int MOST_UNSTORED_MERGE_BYTES = 1 << 20;
  private static final int MOST_EXPECTED_ARRIVALS = 2048;

  private final MapState<Long, byte[]> pages;

  /** In the order of their heads. They are few, and the first mostly stays the first. */
  private final List<SortedRun> runs = new ArrayList<>();

  private final EventBuffer buffer = new EventBuffer();
  private PendingEvents arrivals = new PendingEvents(0);
  private long nextPage = 1;
  private long runMemory;

  EventQueue(MapState<Long, byte[]> pages) {
    this.pages = pages;
  }

  void restore(DataInputView header) throws Exception {
    nextPage = header.readLong();
    for (int count = header.readInt(); count > 0; count--) {
      runs.add(SortedRun.restore(pages, header));
    }
    Collections.sort(runs);
  }

  /** Writes every event to state, and where to find them to the header. */
  void store(DataOutputView header) throws Exception {
    keep(takeArrivals(), 0);
    header.writeLong(nextPage);
    header.writeInt(runs.size());
    for (SortedRun run : runs) {
      run.store();
      run.describe(header);
    }
    runMemory = 0;
  }

  /** The bytes that {@link #store} would free. */
  long memory() {
    return arrivals.memory() + runMemory;
  }

  /** The bytes that the event points to must stay as they are. */
  void add(Event event) {
    arrivals.add(event);
  }

  public boolean hasDue(long horizon) {
    return arrivals.hasDue(horizon) || hasRunDue(horizon);
  }

  /**
   * Hands over, in order, the events up to and including a millisecond, a batch at a time. Those
   * that the consumer adds meanwhile come no sooner than their turn, but may come later.
   */
  void drain(long horizon, Event[] batch, BatchConsumer consumer) throws Exception {
    while (hasDue(horizon)) {
      PendingEvents sorted = arrivals.hasDue(horizon) ? takeArrivals() : new PendingEvents(0);
      int due = sorted.countUpTo(horizon);
      keep(sorted, due);
      for (int next = 0; next < due || hasRunDue(horizon); ) {
        int count = 0;
        for (; count < batch.length && (next < due || hasRunDue(horizon)); count++) {
          if (next < due && readIfFirst(sorted, next, batch[count])) {
            next++;
          } else {
            takeFirst(runs, batch[count]);
          }
        }
        consumer.accept(count);
      }
    }
  }

  private boolean readIfFirst(PendingEvents sorted, int index, Event event) {
    sorted.read(index, event);
    return runs.isEmpty() || event.compareTo(runs.get(0).head()) < 0;
  }

  private boolean hasRunDue(long horizon) {
    return !runs.isEmpty() && runs.get(0).head().millis() <= horizon;
  }

  private void takeFirst(List<SortedRun> from, Event event) throws Exception {
    SortedRun run = from.get(0);
    event.pointTo(run.head().bytes(), run.head().start());
    runMemory -= run.unstoredBytes();
    if (!run.advance()) {
      from.remove(0);
      return;
    }
    runMemory += run.unstoredBytes();
    for (int next = 1; next < from.size() && from.get(next).compareTo(run) < 0; next++) {
      Collections.swap(from, next - 1, next);
    }
  }

  private PendingEvents takeArrivals() {
    PendingEvents taken = arrivals;
    arrivals = new PendingEvents(Math.min(taken.count() / 4 * 5, MOST_EXPECTED_ARRIVALS));
    taken.sort();
    return taken;
  }

  /** Makes a run of the sorted events from one on. */
  private void keep(PendingEvents sorted, int first) throws Exception {
    if (first == sorted.count()) {
      return;
    }
    SortedRun run = new SortedRun(pages, nextPage);
    Event event = new Event();
    for (int index = first; index < sorted.count(); index++) {
      sorted.read(index, event);
      write(event, run);
    }
    finish(run);
    if (runs.size() > MOST_RUNS) {
      mergeSmallRuns();
    }
  }

  private void mergeSmallRuns() throws Exception {
    List<SortedRun> smallest =
        runs.stream()
            .sorted(Comparator.comparingLong(SortedRun::bytesLeft))
            .limit(MOST_RUNS / 2)
            .toList();
    runs.removeAll(smallest);
    List<SortedRun> sources = new ArrayList<>(smallest);
    Collections.sort(sources);
    SortedRun merged = new SortedRun(pages, nextPage);
    Event event = new Event();
    while (!sources.isEmpty()) {
      takeFirst(sources, event);
      write(event, merged);
      if (merged.unstoredBytes() > MOST_UNSTORED_MERGE_BYTES) {
        merged.store();
      }
    }
    finish(merged);
  }

  private void write(Event event, SortedRun run) {
    if (buffer.size() >= PAGE_BYTES) {
      endPage(run);
    }
    buffer.add(event);
  }

  private void finish(SortedRun run) {
    endPage(run);
    runs.add(run);
    Collections.sort(runs);
    runMemory += run.unstoredBytes();
  }

  private void endPage(SortedRun run) {
    run.append(buffer.take());
    nextPage++;
  }
}
