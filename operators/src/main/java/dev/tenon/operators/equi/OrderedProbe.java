package dev.tenon.operators.equi;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.BlockOutput;
import dev.tenon.operators.batch.block.BlockSequencer;
import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.spec.JoinKind;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.function.Consumer;

/**
 * Joins blocks of a left side that is in order to a table of right rows. The results of a block
 * take its place. Where every left row has one result, its columns are not touched.
 */
final class OrderedProbe {
  private final BoundJoin join;
  private final BlockMatcher matcher;
  private final ResultColumns columns;
  private final Tallies tallies;
  private final Consumer<Block> target;
  private final BlockSequencer order = new BlockSequencer();
  private long sent;

  OrderedProbe(BoundJoin join, JoinTable table, Tallies tallies, Consumer<Block> target) {
    this.join = join;
    this.matcher = new BlockMatcher(table, pairing(join.how()), join.layout().schema().width());
    this.columns = new ResultColumns(join.layout());
    this.tallies = tallies;
    this.target = target;
  }

  private static BlockMatcher.Pairing pairing(JoinKind how) {
    if (!how.hasRightColumns()) {
      return BlockMatcher.Pairing.NONE;
    }
    return how.keepsUnmatchedLeft()
        ? BlockMatcher.Pairing.MATCHES_OR_NULLS
        : BlockMatcher.Pairing.MATCHES;
  }

  /** The bytes with which the positions of a block's results start. */
  static byte[] prefix(BoundJoin join, Block block) {
    byte[] side = join.prefix(JoinSide.LEFT);
    return ByteBuffer.allocate(side.length + block.start().length)
        .put(side)
        .put(block.start())
        .array();
  }

  void probe(Block block) {
    ColumnBatch left = block.columns();
    KeyVector keys = join.left().keys().read(left);
    join.left().count(keys, left, tallies);
    byte[] prefix = prefix(join, block);
    order.take(block);
    sent = 0;
    BitSet unmatched =
        matcher.match(
            keys,
            left,
            (rows, right) ->
                send(prefix, columns.of(left.gather(rows, right.rowCount()), right.rows())));
    join.left().countUnmatched(unmatched, tallies);
    if (!join.how().hasRightColumns()) {
      int[] rows = join.standingAlone(JoinSide.LEFT, unmatched, left.rowCount());
      send(prefix, left.gather(rows, rows.length));
    }
  }

  private void send(byte[] prefix, ColumnBatch rows) {
    BlockOutput.checkCancelled();
    if (rows.rowCount() > 0) {
      target.accept(order.next(Block.of(0, rows, prefix, sent)));
      sent += rows.rowCount();
    }
  }
}
