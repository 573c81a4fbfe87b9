package dev.tenon.operators.equi;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Block;
import dev.tenon.operators.batch.KeyedBlock;
import dev.tenon.operators.batch.Shuffle;
import dev.tenon.operators.batch.TaskMemory;
import dev.tenon.operators.rows.KeySample;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinKind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.streaming.api.datastream.DataStream;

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
    BoundJoin join = BoundJoin.of(name, left.schema(), right.schema(), spec);
    if (spec.cardinality().uniqueLeft()) {
      UniqueKeys.require(name, JoinSide.LEFT, left, join.encoders().get(0), spec);
    }
    if (spec.cardinality().uniqueRight()) {
      UniqueKeys.require(name, JoinSide.RIGHT, right, join.encoders().get(1), spec);
    }

    JoinStrategy strategy = JoinStrategy.choose(left, right);
    DataStream<Block> blocks =
        strategy.broadcast()
            ? BroadcastJoin.of(join, left, right, strategy)
            : shuffled(join, left, right, strategy.held());
    return new BatchTable(
        name,
        join.layout().schema(),
        blocks,
        strategy.keepsOrder(),
        estimate(left.size(), right.size(), spec.how()));
  }

  private static DataStream<Block> shuffled(
      BoundJoin join, BatchTable left, BatchTable right, JoinSide held) {
    Function<JoinSide, DataStream<KeyedBlock>> keyed =
        side ->
            Shuffle.packed(
                join.name() + ": " + Choices.spell(side), side.of(left, right), join.key(side));
    return TaskMemory.withMemory(
        keyed
            .apply(held)
            .connect(keyed.apply(held.other()))
            .transform(join.name() + ": join", Block.TYPE, new HashJoinOperator(join, held))
            .setParallelism(Shuffle.tasks(left.blocks())));
  }

  /** Lines for a plan, which say how the rows will meet. */
  public static List<String> describe(BatchTable left, BatchTable right, EquiJoin spec) {
    JoinStrategy strategy = JoinStrategy.choose(left, right);
    String held = strategy.held().of(left, right).schema().label();
    String streamed = strategy.held().of(right, left).schema().label();
    List<String> lines = new ArrayList<>();
    lines.add(
        strategy.broadcast()
            ? "%s is held in one hash table for each TaskManager, and %s streams past without a shuffle"
                .formatted(held, streamed)
            : "both sides are shuffled by key; %s is held in hash tables, and %s streams past"
                .formatted(held, streamed));
    lines.add("what does not fit in managed memory goes to disk");
    for (JoinSide side : JoinSide.values()) {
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
