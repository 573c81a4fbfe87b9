package dev.tenon.operators.equi;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.BlockOutput;
import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.schemas.layout.JoinSide;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Makes a join's result from rows that come in any order. A result's position is its left row's and
 * then its right row's, and is its only key.
 */
final class PositionedResults {
  private final BoundJoin join;
  private final ResultColumns columns;
  private final Tallies tallies;
  private final Consumer<KeyedBatch> target;

  PositionedResults(BoundJoin join, Tallies tallies, Consumer<KeyedBatch> target) {
    this.tallies = tallies;
    this.join = join;
    this.columns = new ResultColumns(join.layout());
    this.target = target;
  }

  static PositionedResults to(Output<StreamRecord<Block>> output, BoundJoin join, Tallies tallies) {
    return new PositionedResults(
        join,
        tallies,
        batch -> output.collect(new StreamRecord<>(Block.at(batch.positions(), batch.rows()))));
  }

  /**
   * Looks batches of one side up in a table of the other, which has positions. For each batch it
   * sends the pairs, and gives the rows that have no match.
   */
  Function<KeyedBatch, BitSet> prober(JoinSide side, JoinTable table) {
    BlockMatcher matcher =
        new BlockMatcher(
            table,
            join.how().hasRightColumns() ? BlockMatcher.Pairing.MATCHES : BlockMatcher.Pairing.NONE,
            join.layout().schema().width());
    return probe ->
        matcher.match(
            probe.key(),
            probe.rows(),
            (rows, build) -> {
              KeyedBatch own = probe.gather(rows, build.rowCount());
              send(side.of(own, build), side.of(build, own));
            });
  }

  /** Counts a side's unmatched rows, and sends those that stand alone. */
  HashJoin.Settler settler(JoinSide side) {
    return (batch, unmatched) -> {
      join.input(side).countUnmatched(unmatched, tallies);
      sendAlone(side, batch, unmatched);
    };
  }

  void sendAlone(JoinSide side, KeyedBatch batch, BitSet unmatched) {
    int[] rows = join.standingAlone(side, unmatched, batch.rowCount());
    // The result may be far wider than this side.
    int step = ColumnBatch.rowsFor(join.layout().schema().width());
    for (int from = 0; from < rows.length; from += step) {
      int[] some = Arrays.copyOfRange(rows, from, Math.min(from + step, rows.length));
      KeyedBatch alone = batch.gather(some, some.length);
      send(side == JoinSide.LEFT ? alone : null, side == JoinSide.RIGHT ? alone : null);
    }
  }

  private void send(@Nullable KeyedBatch left, @Nullable KeyedBatch right) {
    BlockOutput.checkCancelled();
    ColumnBatch rows =
        columns.of(left == null ? null : left.rows(), right == null ? null : right.rows());
    byte[] prefix = join.prefix(left == null ? JoinSide.RIGHT : JoinSide.LEFT);
    KeyVector positions =
        KeyVector.of(
            rows.rowCount(),
            (row, position) -> {
              position.putBytes(prefix, 0, prefix.length);
              if (left != null) {
                left.positions().appendTo(row, position);
              }
              if (right != null) {
                right.positions().appendTo(row, position);
              }
              return true;
            });
    target.accept(new KeyedBatch(0, List.of(positions), rows));
  }
}
