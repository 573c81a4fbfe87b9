package dev.tenon.operators.view.resolve;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.live.keyed.ViewChanges;
import dev.tenon.operators.view.resolve.ResultBlock.Kind;
import dev.tenon.operators.view.resolve.ResultBlock.Owners;
import dev.tenon.operators.view.resolve.ResultBlock.RowEvent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns the events of all join keys into one change per result row. While an input row stays under
 * one join key, its events come in order and pass straight through. When order 1 moves from A to B,
 * B's "added" may overtake A's last ticks and its "removed". So from the first word of a move until
 * both halves have ended, the rows that it can touch are held, and then sent as one net change.
 *
 * <p>A half is announced before any later move of that row leaves the same join key. Hence, when no
 * move of a row is open, nothing older can still arrive; and at an aligned barrier none is open, so
 * there is nothing to checkpoint.
 */
final class KeyMoveResolver implements ResultBlock.Listener {
  /** An input row that has moved since the last moment at which no move was open. */
  private static final class Mover {
    final Set<Long> halfSeen = new HashSet<>();
    final List<HeldRow> holds = new ArrayList<>();
    int openHalves;
  }

  private static final class HeldRow {
    final EncodedKey key;
    final List<Mover> awaited = new ArrayList<>(2);
    final Map<Long, RowEvent> lastBySource = new HashMap<>();
    @Nullable RowEvent firstOnSentRow;

    HeldRow(EncodedKey key) {
      this.key = key;
    }
  }

  private final ViewChanges changes;
  private final Consumer<Change> output;
  private final Map<EncodedKey, HeldRow> held = new HashMap<>();
  private Map<Integer, Mover> movers = new HashMap<>();
  private int openMovers;

  KeyMoveResolver(ViewChanges changes, Consumer<Change> output) {
    this.changes = changes;
    this.output = output;
  }

  boolean isSettled() {
    return openMovers == 0;
  }

  @Override
  public void moveBegins(int owner, long move) {
    Mover mover = movers.computeIfAbsent(owner, unused -> new Mover());
    if (!mover.halfSeen.remove(move)) {
      mover.halfSeen.add(move);
      openMovers += mover.openHalves == 0 ? 1 : 0;
      mover.openHalves += 2;
    }
  }

  @Override
  public void moveEnds(int owner) {
    Mover mover = requireNonNull(movers.get(owner));
    if (--mover.openHalves > 0) {
      return;
    }
    for (HeldRow row : mover.holds) {
      row.awaited.remove(mover);
      if (row.awaited.isEmpty()) {
        release(row);
      }
    }
    mover.holds.clear();
    if (--openMovers == 0) {
      movers = new HashMap<>();
    }
  }

  @Override
  public void row(RowEvent event) {
    if (isSettled() || !hold(event)) {
      output.accept(
          event.kind() == Kind.REMOVED ? changes.delete(event.row()) : Change.put(event.row()));
    }
  }

  private boolean hold(RowEvent event) {
    Owners owners = event.owners();
    Mover first = movers.get(owners.first());
    Mover second = movers.get(owners.second());
    boolean contested =
        first != null
            && (second != null || !owners.needsBoth())
            && (isOpen(first) || isOpen(second));
    if (!contested && held.isEmpty()) {
      return false;
    }
    EncodedKey key = changes.key(event.row());
    HeldRow row = contested ? held.computeIfAbsent(key, HeldRow::new) : held.get(key);
    if (row == null) {
      return false;
    }
    await(first, row);
    await(second, row);
    if (row.lastBySource.put(event.source(), event) == null && event.kind() != Kind.ADDED) {
      row.firstOnSentRow = event;
    }
    return true;
  }

  private static boolean isOpen(@Nullable Mover mover) {
    return mover != null && mover.openHalves > 0;
  }

  private static void await(@Nullable Mover mover, HeldRow row) {
    if (mover != null && isOpen(mover) && !row.awaited.contains(mover)) {
      row.awaited.add(mover);
      mover.holds.add(row);
    }
  }

  /** At most one join key still has the row. */
  private void release(HeldRow row) {
    held.remove(row.key);
    RowEvent sent = row.firstOnSentRow;
    for (RowEvent last : row.lastBySource.values()) {
      if (last.kind() != Kind.REMOVED) {
        if (sent == null || sent.kind() != Kind.REMOVED || !Arrays.equals(sent.row(), last.row())) {
          output.accept(Change.put(last.row()));
        }
        return;
      }
    }
    if (sent != null) {
      output.accept(changes.delete(sent.row()));
    }
  }
}
