package dev.tenon.operators.equi;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.KeyedBlock;
import dev.tenon.operators.batch.Ordering;
import dev.tenon.operators.batch.RowBlock;
import dev.tenon.operators.batch.Shuffle;
import dev.tenon.operators.batch.Workspace;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.layout.JoinLayout;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.values.KeyEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/**
 * Joins two tables that end, as SQL's {@code JOIN ... ON} with equal keys does.
 *
 * <p>The result's positions give the left's order, a left row's matches in the right's order, and
 * then the right rows that stand alone. Unmatched rows and null keys of both sides are counted with
 * {@link Tally}, and one key of each side is kept as a {@link KeySample}.
 */
public final class EquiJoins {
  private EquiJoins() {}

  /** Refuses unknown columns, keys that cannot be compared, and names that clash. */
  public static BatchTable join(String name, BatchTable left, BatchTable right, EquiJoin spec) {
    List<KeyEncoder> encoders =
        KeyEncoder.matching(
            List.of(left.schema(), right.schema()),
            List.of(
                left.schema().positions(spec.leftOn(), "join on"),
                right.schema().positions(spec.rightOn(), "join on")),
            spec.zone());
    JoinLayout layout = JoinLayout.of(name, left.schema(), right.schema(), spec);
    if (spec.cardinality().uniqueLeft()) {
      UniqueKeys.require(name, Side.LEFT, left, encoders.get(0), spec);
    }
    if (spec.cardinality().uniqueRight()) {
      UniqueKeys.require(name, Side.RIGHT, right, encoders.get(1), spec);
    }

    Strategy strategy = Strategy.choose(left, right, spec.how());
    Function<Side, DataStream<KeyedBlock>> keyed =
        side -> {
          String step = name + ": " + Choices.spell(side);
          JoinKey key = new JoinKey(name, side, encoders.get(side.ordinal()), spec);
          return strategy.broadcast()
              ? Shuffle.inPlace(step, BatchInputs.of(side.of(left, right)), key)
              : Shuffle.byHash(step, side.of(left, right), key);
        };
    Side held = strategy.held();
    SingleOutputStreamOperator<RowBlock> joined =
        Workspace.withMemory(
            (strategy.broadcast() ? keyed.apply(held).broadcast() : keyed.apply(held))
                .connect(keyed.apply(held.other()))
                .transform(
                    name + ": join",
                    RowBlock.TYPE,
                    new HashJoinOperator(name, layout, spec.how(), strategy))
                .setParallelism(Shuffle.tasks(left.blocks())));

    DataStream<RowBlock> blocks = joined;
    if (strategy.votes()) {
      BatchTable side = held.of(left, right);
      BatchTable votes =
          new BatchTable(name, side.schema(), joined.getSideOutput(Votes.TAG), false, side.size());
      BatchTable alone =
          new BatchTable(
              name,
              layout.schema(),
              Votes.count(votes, layout, spec.how(), held),
              false,
              side.size());
      if (held.standsAlone(spec.how(), true) || held.standsAlone(spec.how(), false)) {
        blocks = blocks.union((strategy.keepsOrder() ? Ordering.restore(alone) : alone).blocks());
      }
    }
    return new BatchTable(
        name,
        layout.schema(),
        blocks,
        strategy.keepsOrder(),
        estimate(left.size(), right.size(), spec.how()));
  }

  /** Lines for a plan, which say how the rows will meet. */
  public static List<String> describe(BatchTable left, BatchTable right, EquiJoin spec) {
    Strategy strategy = Strategy.choose(left, right, spec.how());
    String held = strategy.held().of(left, right).schema().label();
    String streamed = strategy.held().of(right, left).schema().label();
    List<String> lines = new ArrayList<>();
    lines.add(
        strategy.broadcast()
            ? "%s is small: every task holds it in a hash table, and %s streams past without a shuffle"
                .formatted(held, streamed)
            : "both sides are shuffled by key; %s is held in hash tables, and %s streams past"
                .formatted(held, streamed));
    lines.add("what does not fit in managed memory goes to disk");
    for (Side side : Side.values()) {
      if (side.of(spec.cardinality().uniqueLeft(), spec.cardinality().uniqueRight())) {
        lines.add(
            "the keys of " + side.of(left, right).schema().label() + " are checked to be unique");
      }
    }
    return lines;
  }

  /** Assumes that a key is unique on the side with fewer rows. */
  private static BatchTable.Size estimate(
      BatchTable.Size left, BatchTable.Size right, JoinKind how) {
    if (!how.hasRightColumns()) {
      return left;
    }
    long rows = Math.max(left.rows(), right.rows());
    double width =
        (double) left.bytes() / Math.max(1, left.rows())
            + (double) right.bytes() / Math.max(1, right.rows());
    return new BatchTable.Size(
        rows, (long) Math.min(rows * width, (double) BatchTable.Size.UNKNOWN.bytes()));
  }
}
