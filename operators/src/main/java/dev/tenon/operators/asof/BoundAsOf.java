package dev.tenon.operators.asof;

import dev.tenon.operators.series.BoundOffset;
import dev.tenon.operators.series.PointReader;
import dev.tenon.operators.series.TimeAxis;
import dev.tenon.operators.series.TimeJoin;
import dev.tenon.operators.timeline.SeriesOperator;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.layout.JoinLayout;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.values.ColumnRef;
import java.io.Serializable;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * An as-of join checked against the two tables that it is for.
 *
 * @param sides has each right row at the time from which it counts
 * @param horizons empty for one match at the left row's own time
 */
record BoundAsOf(
    AsOf spec,
    JoinLayout layout,
    TimeJoin sides,
    List<BoundOffset> horizons,
    @Nullable BoundOffset tolerance,
    @Nullable PointReader until,
    @Nullable PointReader knownAt)
    implements Serializable {

  static BoundAsOf of(String name, TableSchema left, TableSchema right, AsOf spec) {
    return of(name, left, right, spec, Set.of());
  }

  /** The right's columns of some names get the suffix in any case. */
  static BoundAsOf of(
      String name, TableSchema left, TableSchema right, AsOf spec, Set<String> ambiguous) {
    JoinLayout layout = JoinLayout.of(name, left, right, spec, ambiguous);
    List<ColumnRef> more = new ArrayList<>();
    if (spec.until() != null) {
      more.addAll(TimeAxis.source(right, List.of(spec.until()), "end a right row at"));
    }
    if (spec.knownAt() != null) {
      more.addAll(TimeAxis.source(right, List.of(spec.knownAt()), "take the time of knowing from"));
    }
    TimeJoin sides = TimeJoin.of(left, right, spec.columns(), more);
    TimeAxis axis = sides.axis();
    PointReader knownAt = spec.knownAt() == null ? null : axis.reader(1 + more.size());
    return new BoundAsOf(
        spec,
        layout,
        knownAt == null ? sides : sides.withRightAt(new Later(axis.reader(1), knownAt)),
        spec.horizons().stream().map(horizon -> axis.shift(horizon, "the horizon")).toList(),
        spec.tolerance() == null ? null : axis.reach(spec.tolerance()),
        spec.until() == null ? null : axis.reader(2),
        knownAt);
  }

  /** Reads the time by which right rows are ranked. */
  PointReader rightOn() {
    return sides.axis().reader(1);
  }

  /** The result, whose time is the left's. */
  TableSchema schema() {
    TableSchema timed = sides.withLeftTime(layout.schema());
    layout.left().positions(spec.earlyKey(), "key by");
    return timed.withKey(spec.earlyKey());
  }

  /** How many matches a left row has. */
  int matchCount() {
    return Math.max(1, horizons.size());
  }

  /** Where a left row looks for one of its matches. */
  Object shifted(Object point, int match) {
    return horizons.isEmpty() ? point : horizons.get(match).apply(point);
  }

  boolean isBackward() {
    return spec.direction() == AsOf.Direction.BACKWARD;
  }

  /** How long a left row of an endless input waits for a later right row. */
  Duration lookAhead() {
    if (isBackward()) {
      return Duration.ZERO;
    }
    if (!(tolerance instanceof BoundOffset.OfTime time)) {
      throw new UserException(
              "a %s as-of join of endless inputs needs a tolerance"
                  .formatted(Choices.spell(spec.direction())))
          .hint("without one, a left row could wait for ever; add one, as in \"tolerance: 10s\"");
    }
    return time.duration();
  }

  /** The right rows of an endless input that a left row may use. */
  SeriesOperator.Stretch stretch() {
    List<Duration> offsets =
        horizons.isEmpty()
            ? List.of(Duration.ZERO)
            : horizons.stream().map(horizon -> ((BoundOffset.OfTime) horizon).duration()).toList();
    Duration back = spec.direction() == AsOf.Direction.NEAREST ? lookAhead() : Duration.ZERO;
    return new SeriesOperator.Stretch(
        Collections.min(offsets).minus(back),
        Collections.max(offsets).plus(lookAhead()),
        isBackward());
  }

  /** A row counts from its own time or from when it was known, whichever is later. */
  private record Later(PointReader on, PointReader knownAt) implements PointReader {
    @Override
    public @Nullable Object read(RowData row) {
      Object own = on.read(row);
      Object known = knownAt.read(row);
      return own == null || known == null ? null : TimeAxis.compare(own, known) >= 0 ? own : known;
    }

    @Override
    public @Nullable String text(RowData row) {
      return on.text(row);
    }

    @Override
    public IntStream columns() {
      return IntStream.concat(on.columns(), knownAt.columns());
    }

    @Override
    public @Nullable ZoneId zone() {
      return knownAt.zone();
    }
  }
}
