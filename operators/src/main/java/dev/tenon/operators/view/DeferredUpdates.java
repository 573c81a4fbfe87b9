package dev.tenon.operators.view;

import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.schemas.layout.JoinSide;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Updates that wait to be applied, of which only the newest for each row and join key counts. */
final class DeferredUpdates {

  private record Place(JoinSide side, EncodedKey joinKey, EncodedKey rowKey) {}

  /** One row's newest update, and the halves of moves among all that it stands for. */
  static final class Netted {
    final JoinSide side;
    final List<RowUpdate> moves = new ArrayList<>(0);
    RowUpdate newest;

    private Netted(JoinSide side, RowUpdate newest) {
      this.side = side;
      this.newest = newest;
    }
  }

  private Map<Place, Netted> waiting = new LinkedHashMap<>();
  private long bytes;

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  long bytes() {
    return bytes;
  }

  boolean holdsRowOf(JoinSide side, RowUpdate update) {
    return !isEmpty() && waiting.containsKey(new Place(side, update.joinKey(), update.rowKey()));
  }

  void add(JoinSide side, RowUpdate update) {
    Place place = new Place(side, update.joinKey(), update.rowKey());
    Netted netted = waiting.get(place);
    if (netted == null) {
      netted = new Netted(side, update);
      waiting.put(place, netted);
    } else {
      bytes -= netted.newest.memory();
      netted.newest = update;
    }
    bytes += update.memory();
    if (update.move() != RowUpdate.STAYS) {
      netted.moves.add(update);
      bytes += update.memory();
    }
  }

  Collection<Netted> drain() {
    Collection<Netted> all = waiting.values();
    waiting = new LinkedHashMap<>();
    bytes = 0;
    return all;
  }
}
