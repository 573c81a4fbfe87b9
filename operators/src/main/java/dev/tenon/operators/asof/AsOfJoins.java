package dev.tenon.operators.asof;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.KeyedBlock;
import dev.tenon.operators.batch.RowBlock;
import dev.tenon.operators.batch.Shuffle;
import dev.tenon.operators.batch.Sorting;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.Durations;
import dev.tenon.schemas.spec.Tolerance;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Builds as-of joins. A join that does not fit its tables is refused before any row is read. */
public final class AsOfJoins {
  private AsOfJoins() {}

  /** The join of two tables that end. A result row has the position of its left row. */
  public static BatchTable batch(String name, BatchTable left, BatchTable right, AsOf spec) {
    BoundAsOf join = BoundAsOf.of(name, left.schema(), right.schema(), spec);
    DataStream<KeyedBlock> rows =
        Shuffle.byHash(name + ": left", left, new AsOfSortKey(name, join, AsOfSortKey.Side.LEFT))
            .union(
                Shuffle.byHash(
                    name + ": right", right, new AsOfSortKey(name, join, AsOfSortKey.Side.RIGHT)));
    DataStream<RowBlock> joined =
        Sorting.sweep(
            name + ": as-of join",
            rows,
            (sorted, task) -> new AsOfSweep(name, join, task).run(sorted));
    double rightRowBytes = (double) right.size().bytes() / Math.max(1, right.size().rows());
    BatchTable.Size size =
        left.size()
            .plus(
                new BatchTable.Size(
                    0,
                    (long)
                        Math.min(
                            rightRowBytes * left.size().rows(),
                            (double) BatchTable.Size.UNKNOWN.bytes())));
    return new BatchTable(name, join.schema(), joined, false, size);
  }

  /**
   * The join of a log with a log or a changing table, by their event times. The result is a log
   * with the left's time.
   */
  public static LiveResult live(LiveStep step, LiveTable left, LiveTable right, AsOf spec) {
    BoundAsOf join = BoundAsOf.of(step.name(), left.schema(), right.schema(), spec);
    return LiveAsOf.of(left.name(), right.name(), join)
        .build(step, left.changes(), right.changes());
  }

  /** One line for a plan: how {@link #batch} works, and what bounds its memory. */
  public static String describeBatch(AsOf spec) {
    return "%s; sorts both sides %s, spilling to disk, and sweeps them once"
        .formatted(
            describe(spec), spec.leftBy().isEmpty() ? "by time in one task" : "by key and time");
  }

  /** One line for a plan: how {@link #live} works, and what bounds its state. */
  public static String describeLive(AsOf spec) {
    String kept =
        spec.direction() != AsOf.Direction.BACKWARD
            ? "the left rows and keys of the last tolerance"
            : spec.exactMatches() ? "one right row a key" : "two right rows a key";
    return "%s; state is the rows that the watermark has not passed, and %s"
        .formatted(describe(spec), kept);
  }

  private static String describe(AsOf spec) {
    StringBuilder text =
        new StringBuilder(
            "%s %s as-of join on %s"
                .formatted(
                    Choices.spell(spec.direction()), Choices.spell(spec.how()), spec.leftOn()));
    if (!spec.leftBy().isEmpty()) {
      text.append(" by ").append(String.join(", ", spec.leftBy()));
    }
    if (spec.tolerance() instanceof Tolerance.OfTime time) {
      text.append(" within ").append(Durations.print(time.duration()));
    } else if (spec.tolerance() instanceof Tolerance.OfNumber number) {
      text.append(" within ").append(number.amount());
    }
    return text + (spec.exactMatches() ? "" : " without exact matches");
  }
}
