package dev.tenon.operators.asof;

import dev.tenon.operators.asof.ordered.OrderedAsOf;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.sort.Sorting;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.series.BoundOffset;
import dev.tenon.operators.series.TimeSort;
import dev.tenon.operators.timeline.TimedInput;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.Offset;
import dev.tenon.schemas.values.Comparison;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * Builds the as-of join of two tables. One that does not fit them is refused before any row is
 * read.
 */
public final class AsOfJoins {
  private AsOfJoins() {}

  /** The join of two tables that end. A result row has the position of its left row. */
  public static BatchTable batch(String name, BatchTable left, BatchTable right, AsOf spec) {
    return batch(name, left, right, BoundAsOf.of(name, left.schema(), right.schema(), spec));
  }

  /** Counts under a name, which the result has too. */
  static BatchTable batch(String name, BatchTable left, BatchTable right, BoundAsOf join) {
    if (join.spec().isEarly()) {
      throw new UserException(
              "early is only for topics: over tables that end, each row goes out once")
          .hint("leave out early and key; the rows are those that the early join ends with");
    }

    double matchBytes =
        (double) right.size().bytes() / Math.max(1, right.size().rows()) * join.matchCount();
    long added =
        (long) Math.min(matchBytes * left.size().rows(), (double) BatchTable.Size.UNKNOWN.bytes());
    return new BatchTable(
        name,
        join.schema(),
        sort(name, join).shuffled(sorting(name, join), left, right),
        false,
        left.size().plus(new BatchTable.Size(0, added)));
  }

  /**
   * The join of two scans without a shuffle or a sort, if they look to be in order of key and then
   * time.
   */
  static Optional<BatchTable> inKeyOrder(
      StreamExecutionEnvironment env, String name, List<Scan> scans, BoundAsOf join) {
    return sort(name, join)
        .presorted(env, sorting(name, join), scans)
        .map(
            blocks ->
                new BatchTable(name, join.schema(), blocks, true, scans.get(0).input().size()));
  }

  /**
   * Likewise for a backward join on times or whole numbers, if the scans look to be in time order.
   */
  static Optional<BatchTable> inTimeOrder(
      StreamExecutionEnvironment env, String name, List<Scan> scans, BoundAsOf join) {
    Comparison.Domain domain = join.sides().axis().domain();
    if (!OrderedAsOf.serves(join.spec())
        || (domain != Comparison.Domain.TIME && domain != Comparison.Domain.INTEGER)) {
      return Optional.empty();
    }
    List<BigDecimal> offsets =
        join.horizons().isEmpty()
            ? List.of(BigDecimal.ZERO)
            : join.spec().horizons().stream().map(Offset::amount).toList();
    if (offsets.stream()
        .anyMatch(
            offset ->
                offset.stripTrailingZeros().scale() > 0
                    || offset.toBigInteger().bitLength() > Long.SIZE - 3)) {
      return Optional.empty();
    }
    return OrderedAsOf.plan(
        env,
        name,
        join.layout(),
        join.spec(),
        reach(join.tolerance()),
        offsets.stream().map(BigDecimal::longValue).toList(),
        scans,
        join.sides());
  }

  private static TimeSort sort(String name, BoundAsOf join) {
    return new TimeSort(name, join.sides(), AsOfSweep.rightColumns(join), join.spec().how());
  }

  private static Sorting sorting(String name, BoundAsOf join) {
    TimeSort sort = sort(name, join);
    return new Sorting(
        name + ": as-of join",
        join.schema(),
        (sides, task) -> new AsOfSweep(name, join, sort, sides, task).run());
  }

  private static long reach(@Nullable BoundOffset tolerance) {
    if (tolerance == null) {
      return OrderedAsOf.ANY_DISTANCE;
    }
    BigInteger units =
        tolerance instanceof BoundOffset.OfTime time
            ? BigInteger.valueOf(time.millis())
                .multiply(BigInteger.valueOf(1_000_000))
                .add(BigInteger.valueOf(time.nanos()))
            : ((BoundOffset.OfNumber) tolerance)
                .amount()
                .min(new BigDecimal("1e20"))
                .toBigInteger();
    return units.bitLength() > Long.SIZE ? OrderedAsOf.ANY_DISTANCE : units.longValue();
  }

  /**
   * The join of a log with a log or a changing table, by their event times. The result has the
   * left's time.
   */
  public static LiveResult live(LiveStep step, LiveTable left, LiveTable right, AsOf spec) {
    TimedInput.requireLog(left.schema(), "an as-of join");
    BoundAsOf join = BoundAsOf.of(step.name(), left.schema(), right.schema(), spec);
    return LiveAsOf.of(left.name(), right.name(), join)
        .operator(step.name())
        .build(step, "asof", left.changes(), right.changes());
  }
}
