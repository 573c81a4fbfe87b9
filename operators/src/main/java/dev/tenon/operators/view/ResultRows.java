package dev.tenon.operators.view;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.rows.RowJoiner;
import dev.tenon.operators.view.resolve.ResultBlock.Kind;
import dev.tenon.operators.view.resolve.ResultBlock.Owners;
import dev.tenon.operators.view.resolve.ResultPartitioner;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.IOException;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Builds a view's rows from pairs of input rows, and posts them with what Resolve must know of
 * them.
 */
final class ResultRows {
  /** The input rows of one result row. At least one is there. */
  record Pair(@Nullable BucketRow left, @Nullable BucketRow right) {
    static Pair of(JoinSide side, @Nullable BucketRow own, @Nullable BucketRow other) {
      return side == JoinSide.LEFT ? new Pair(own, other) : new Pair(other, own);
    }
  }

  private final ResultPartitioner outbox;
  private final RowJoiner joiner;
  private final RowJoiner formerJoiner;
  private final KeyEncoder viewKey;
  private final KeyBuffer buffer = new KeyBuffer();
  private final boolean keyedByLeft;
  private final boolean keepsUnmatchedRight;
  private final int[] unsharedLeft;
  private final int[] unsharedRight;

  ResultRows(JoinSides sides, ResultPartitioner outbox) {
    ViewKey key = new ViewKey(sides);
    TableSchema schema = key.schema();
    this.outbox = outbox;
    this.joiner = new RowJoiner(sides.layout());
    this.formerJoiner = new RowJoiner(sides.layout());
    this.viewKey = KeyEncoder.of(schema, schema.keyPositions());
    this.keyedByLeft = key.isLeftKey();
    this.keepsUnmatchedRight = sides.keepsUnmatched(JoinSide.RIGHT);
    this.unsharedLeft = key.unshared(JoinSide.LEFT);
    this.unsharedRight = key.unshared(JoinSide.RIGHT);
  }

  void post(Kind kind, EncodedKey joinKey, Pair pair) throws IOException {
    post(kind, joinKey, pair, join(joiner, pair));
  }

  /**
   * One row takes the place of another: an update if they have one key, and nothing if they are
   * equal.
   */
  void replace(EncodedKey joinKey, @Nullable Pair was, @Nullable Pair now) throws IOException {
    if (was != null && now != null) {
      BinaryRowData former = join(formerJoiner, was);
      BinaryRowData row = join(joiner, now);
      if (!keyedByLeft
          && !EncodedKey.of(viewKey, former, buffer).equals(EncodedKey.of(viewKey, row, buffer))) {
        post(Kind.REMOVED, joinKey, was, former);
        post(Kind.ADDED, joinKey, now, row);
      } else if (!former.equals(row)) {
        post(Kind.UPDATED, joinKey, now, row);
      }
    } else if (was != null) {
      post(Kind.REMOVED, joinKey, was);
    } else if (now != null) {
      post(Kind.ADDED, joinKey, now);
    }
  }

  /** Tells every Resolve subtask that a move can concern that one half of it begins or ends. */
  void move(Kind kind, JoinSide side, RowUpdate half) throws IOException {
    int hash = half.rowKey().hashCode();
    if (keyedByLeft && side == JoinSide.LEFT) {
      outbox.move(hash, kind, owner(side, hash), half.move());
    } else {
      outbox.moveToAll(kind, owner(side, hash), half.move());
    }
  }

  private void post(Kind kind, EncodedKey joinKey, Pair pair, BinaryRowData row)
      throws IOException {
    int keyHash =
        keyedByLeft
            ? requireNonNull(pair.left).hash()
            : EncodedKey.of(viewKey, row, buffer).hashCode();
    outbox.row(keyHash, kind, joinKey.fingerprint(), owners(pair), row);
  }

  private static BinaryRowData join(RowJoiner with, Pair pair) {
    return with.join(
        pair.left == null ? null : pair.left.row(), pair.right == null ? null : pair.right.row());
  }

  /**
   * A side that adds nothing to the view's key cannot keep the other from taking that key along.
   */
  private Owners owners(Pair pair) {
    if (pair.left == null || pair.right == null) {
      int only =
          pair.left != null
              ? owner(JoinSide.LEFT, pair.left.hash())
              : owner(JoinSide.RIGHT, requireNonNull(pair.right).hash());
      return new Owners(only, only, false);
    }
    int left = owner(JoinSide.LEFT, pair.left.hash());
    int right = owner(JoinSide.RIGHT, pair.right.hash());
    if (keyedByLeft) {
      return new Owners(left, right, false);
    }
    boolean leftAdds = anySet(pair.left, unsharedLeft);
    boolean rightAdds = anySet(pair.right, unsharedRight);
    return leftAdds || (!rightAdds && !keepsUnmatchedRight)
        ? new Owners(left, right, rightAdds)
        : new Owners(right, left, false);
  }

  private static boolean anySet(BucketRow member, int[] columns) {
    for (int column : columns) {
      if (!member.row().isNullAt(column)) {
        return true;
      }
    }
    return false;
  }

  /** The number by which Resolve knows a row of a side. Rows that share one only wait longer. */
  private static int owner(JoinSide side, int rowKeyHash) {
    return side == JoinSide.LEFT ? rowKeyHash : ~rowKeyHash;
  }
}
