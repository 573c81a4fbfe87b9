package dev.tenon.operators.view;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Updates that wait to be applied, of which only the newest for each row and join key counts. */
final class DeferredUpdates {
  private static final int ENTRY_OVERHEAD = 256;

  private record Place(Side side, Key joinKey, Key rowKey) {}

  /** One row's newest update, and the halves of moves among all that it stands for. */
  static final class Netted {
    final Side side;
    final List<Update> moves = new ArrayList<>(0);
    Update newest;

    private Netted(Side side, Update newest) {
      this.side = side;
      this.newest = newest;
    }
  }

  private Map<Place, Netted> waiting = new LinkedHashMap<>();
  private long bytes;

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  boolean isFull() {
    return bytes > WriteBackCache.BUDGET;
  }

  boolean holdsRowOf(Side side, Update update) {
    return !isEmpty() && waiting.containsKey(new Place(side, update.joinKey(), update.rowKey()));
  }

  void add(Side side, Update update) {
    Place place = new Place(side, update.joinKey(), update.rowKey());
    Netted netted = waiting.get(place);
    if (netted == null) {
      netted = new Netted(side, update);
      waiting.put(place, netted);
    } else {
      bytes -= size(netted.newest);
      netted.newest = update;
    }
    bytes += size(update);
    if (update.move() != Update.STAYS) {
      netted.moves.add(update);
      bytes += size(update);
    }
  }

  Collection<Netted> drain() {
    Collection<Netted> all = waiting.values();
    waiting = new LinkedHashMap<>();
    bytes = 0;
    return all;
  }

  private static long size(Update update) {
    return ENTRY_OVERHEAD + (update.row() == null ? 0L : update.row().length);
  }
}
