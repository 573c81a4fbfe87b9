package dev.tenon.operators.asof;

import dev.tenon.operators.timeline.Lookup;
import dev.tenon.operators.timeline.SeriesOperator;
import dev.tenon.operators.timeline.TimedInput;
import dev.tenon.operators.timeline.store.Event;
import dev.tenon.operators.timeline.store.Shard;
import java.util.List;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * The as-of join of two event-time streams, with horizons or {@code known-at}. A key's series has
 * the right rows between the first horizon and the last, and in a backward join the best one
 * before.
 */
class SearchingAsOfOperator extends SeriesOperator {
  private static final long serialVersionUID = 1L;

  private final BoundAsOf join;
  transient AsOfLookup lookup;

  SearchingAsOfOperator(String name, BoundAsOf join, TimedInput left, TimedInput right) {
    this(name, join, left, right, new Waiting(join.stretch().delay(), join.stretch().delay()), 0);
  }

  SearchingAsOfOperator(
      String name, BoundAsOf join, TimedInput left, TimedInput right, Waiting waiting, int queues) {
    super(name, left, right, join.schema(), join.stretch(), waiting, queues);
    this.join = join;
  }

  @Override
  public void open() throws Exception {
    lookup = new AsOfLookup(join);
    super.open();
  }

  @Override
  protected Lookup lookup() {
    return lookup;
  }

  @Override
  protected boolean canMatch(Event row) {
    return lookup.canMatch(row);
  }

  @Override
  protected void takeUnmatchable(Event row) {
    if (isLeft(row)) {
      sendFinal(lookup.start(row));
    }
  }

  @Override
  protected void answer(Event row, Shard shard) throws Exception {
    sendFinal(lookup.join(row, rights()));
  }

  private void sendFinal(AsOfJoiner joiner) {
    unmatched.add(joiner.hasMatch() ? 0 : 1);
    BinaryRowData joined = joiner.finish();
    if (joined != null) {
      send(joined);
    }
  }

  @Override
  protected List<Event> deciding(Event row) {
    return lookup.deciding(row, rights());
  }

  @Override
  protected TimestampData add(Event row, Shard shard) {
    Event placed = lookup.placed(row);
    rights().add(placed);
    return placed.time();
  }

  @Override
  protected void dropBefore(long number, Shard shard) throws Exception {
    List<Event> kept = join.isBackward() ? lookup.carried(rights(), number) : List.of();
    while (rights().first() < number - kept.size()) {
      rights().removeFirst();
      keepWithinBudget(shard);
    }
    for (int i = 0; i < kept.size(); i++) {
      rights().set(rights().first() + i, kept.get(i), 0);
    }
  }
}
