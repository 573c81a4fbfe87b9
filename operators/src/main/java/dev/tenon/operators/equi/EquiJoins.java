package dev.tenon.operators.equi;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.shuffle.Shuffle;
import dev.tenon.operators.batch.shuffle.ShuffledBatch;
import dev.tenon.operators.flink.ManagedMemory;
import dev.tenon.operators.plan.BatchForm;
import dev.tenon.operators.rows.KeySample;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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
  public static BatchForm join(String name, BatchTable left, BatchTable right, EquiJoin spec) {
    BoundJoin join = BoundJoin.of(name, left.schema(), right.schema(), spec);
    JoinStrategy strategy = JoinStrategy.choose(left.size(), left.inOrder(), right);
    if (spec.cardinality().uniqueLeft()) {
      UniqueKeys.require(join.left(), left);
    }
    JoinSide build = strategy.build();
    List<DataStream<Block>> blocks =
        strategy.broadcast()
            ? new BroadcastJoin(join, strategy, build.of(left, right))
                .with(build.of(right, left).blocks())
            : List.of(shuffled(join, left, right, build));
    return form(join, spec, strategy, left.size(), right, blocks);
  }

  /**
   * The same join, whose tasks read the left side themselves, if the right is to be broadcast and
   * the left has a piece for each task.
   */
  static Optional<BatchForm> ofScan(String name, Scan left, BatchTable right, EquiJoin spec) {
    JoinStrategy strategy = JoinStrategy.choose(left.input().size(), true, right);
    if (!strategy.keepsOrder()
        || spec.cardinality().uniqueLeft()
        || left.pieceCount() < Shuffle.tasks(right.blocks())) {
      return Optional.empty();
    }
    BoundJoin join = BoundJoin.of(name, left.schema(), right.schema(), spec);
    List<DataStream<Block>> blocks = new BroadcastJoin(join, strategy, right).with(left);
    return Optional.of(form(join, spec, strategy, left.input().size(), right, blocks));
  }

  private static DataStream<Block> shuffled(
      BoundJoin join, BatchTable left, BatchTable right, JoinSide build) {
    Shuffle shuffle = new Shuffle(Shuffle.tasks(left.blocks()), 1);
    Function<JoinSide, DataStream<ShuffledBatch>> keyed =
        side ->
            shuffle.byHash(
                join.name() + ": " + Choices.spell(side),
                side.of(left, right).blocks(),
                0,
                join.input(side));
    return ManagedMemory.declare(
        keyed
            .apply(build)
            .connect(keyed.apply(build.other()))
            .transform(join.name() + ": join", Block.TYPE, new HashJoinOperator(join, build))
            .setParallelism(shuffle.tasks()));
  }

  private static BatchForm form(
      BoundJoin join,
      EquiJoin spec,
      JoinStrategy strategy,
      BatchTable.Size left,
      BatchTable right,
      List<DataStream<Block>> blocks) {
    if (spec.cardinality().uniqueRight()) {
      UniqueKeys.require(join.right(), right);
    }
    return new BatchForm(
        new BatchTable(
            join.name(),
            join.layout().schema(),
            blocks,
            strategy.keepsOrder(),
            estimate(left, right.size(), spec.how())),
        describe(join, strategy, spec.cardinality()));
  }

  /** Lines for a plan, which say how the rows will meet. */
  private static List<String> describe(
      BoundJoin join, JoinStrategy strategy, EquiJoin.Cardinality cardinality) {
    String held = join.input(strategy.build()).label();
    String streamed = join.input(strategy.build().other()).label();
    List<String> lines = new ArrayList<>();
    lines.add(
        strategy.broadcast()
            ? "%s is held in one hash table for each TaskManager, and %s streams past without a shuffle"
                .formatted(held, streamed)
            : "both sides are shuffled by key; %s is held in hash tables, and %s streams past"
                .formatted(held, streamed));
    lines.add("what does not fit in managed memory goes to disk");
    for (JoinSide side : JoinSide.values()) {
      if (side.of(cardinality.uniqueLeft(), cardinality.uniqueRight())) {
        lines.add("the keys of " + join.input(side).label() + " are checked to be unique");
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
