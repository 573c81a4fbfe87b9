package dev.tenon.operators.asof;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.rows.RowView;
import dev.tenon.operators.rows.Rows;
import dev.tenon.operators.series.Series;
import dev.tenon.operators.series.TimeAxis;
import dev.tenon.operators.series.TimedRow;
import dev.tenon.operators.timeline.Lookup;
import dev.tenon.operators.timeline.store.Event;
import dev.tenon.schemas.spec.AsOf;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/** Finds a left row's matches in a series of right rows, by searching it for each horizon. */
final class AsOfLookup implements Lookup {
  /** The rows between which the rules choose. */
  private record Neighbours(TimedRow left, @Nullable TimedRow behind, @Nullable TimedRow ahead) {}

  private final BoundAsOf join;
  private final TimedFacts facts;
  private final AsOfRules<TimedRow> rules;
  private final AsOfJoiner joiner;
  private final RowView leftRow;
  private final RowView rightRow;

  AsOfLookup(BoundAsOf join) {
    this.join = join;
    this.facts = new TimedFacts(join);
    this.rules = new AsOfRules<>(join, facts);
    this.joiner = new AsOfJoiner(join);
    this.leftRow = new RowView(join.layout().left().width());
    this.rightRow = new RowView(join.layout().right().width());
  }

  /** Whether a row has all the times that it needs. One that cannot be read is refused. */
  boolean canMatch(Event row) {
    if (row.kind() == Event.Kind.ROW || row.isDelete()) {
      return true;
    }
    if (join.until() != null) {
      facts.read(join.until(), row);
    }
    return join.knownAt() == null || facts.read(join.rightOn(), row) != null;
  }

  /** A right row at the time from which it counts. */
  Event placed(Event right) {
    return join.knownAt() == null || right.isDelete()
        ? right
        : right.at((TimestampData) requireNonNull(facts.read(join.sides().right().time(), right)));
  }

  /** The joiner, with the last left row that it was given. */
  AsOfJoiner joiner() {
    return joiner;
  }

  /** A joiner that has a left row and no match yet. */
  AsOfJoiner start(Event left) {
    joiner.start(left.row(leftRow));
    return joiner;
  }

  /** A joiner that has a left row and its matches. */
  AsOfJoiner join(Event left, Series<Event> rights) {
    start(left);
    for (int horizon = 0; horizon < join.matchCount(); horizon++) {
      Neighbours near = neighbours(left, horizon, rights);
      TimedRow match = rules.match(near.left, near.behind, near.ahead);
      if (match != null) {
        joiner.add(horizon, match.row(rightRow));
      }
    }
    return joiner;
  }

  @Override
  public List<byte[]> results(Event left, Series<Event> rights) {
    return Stream.ofNullable(join(left, rights).finish()).map(Rows::bytes).toList();
  }

  @Override
  public List<Event> deciding(Event left, Series<Event> rights) {
    Set<Event> rows = new TreeSet<>();
    for (int horizon = 0; horizon < join.matchCount(); horizon++) {
      Neighbours near = neighbours(left, horizon, rights);
      Stream.of(near.behind, near.ahead)
          .filter(Objects::nonNull)
          .forEach(row -> rows.add((Event) row));
    }
    return List.copyOf(rows);
  }

  /** Those of the rows before a number that later left rows can still match, in order. */
  List<Event> carried(Series<Event> rights, long end) {
    return carry(rights, rights.first(), end).rows().map(Event.class::cast).sorted().toList();
  }

  private Neighbours neighbours(Event row, int horizon, Series<Event> rights) {
    TimedRow left = new TimedFacts.Probe(join.shifted(row.time(), horizon));
    long end = TimedRow.firstAfter(rights, left.point(), rights.end());
    TimedRow behind = rules.behind(carry(rights, firstThatMatters(rights, end, left), end), left);
    for (long next = end; next < rights.end() && rules.looksAhead(left, behind); next++) {
      Event ahead = rights.get(next);
      if (!ahead.isDelete()) {
        return new Neighbours(left, behind, ahead);
      }
    }
    return new Neighbours(left, behind, null);
  }

  private AsOfRules.Carry<TimedRow> carry(Series<Event> rights, long start, long end) {
    AsOfRules.Carry<TimedRow> carry = new AsOfRules.Carry<>();
    for (long number = start; number < end; number++) {
      rules.pass(carry, rights.get(number));
    }
    return carry;
  }

  /** Where a walk up to a left row can start, and still end with the right row behind it. */
  private long firstThatMatters(Series<Event> rights, long end, TimedRow left) {
    if (join.spec().direction() == AsOf.Direction.FORWARD) {
      return TimedRow.firstFrom(rights, left.point(), end);
    }
    Object best = null;
    for (long number = end; number > rights.first(); number--) {
      Event row = rights.get(number - 1);
      // No row counts before its own time, so none from here back can be later than the best.
      if (best != null && TimeAxis.compare(row.point(), best) < 0) {
        return number;
      }
      Object time = facts.point(row);
      if (join.spec().exactMatches() || TimeAxis.compare(time, left.point()) < 0) {
        if (join.knownAt() == null) {
          return number - 1;
        }
        best = best == null || TimeAxis.compare(time, best) > 0 ? time : best;
      }
    }
    return rights.first();
  }
}
