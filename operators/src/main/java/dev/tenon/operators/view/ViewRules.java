package dev.tenon.operators.view;

import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.rows.Rows;
import dev.tenon.operators.view.ResultRows.Pair;
import dev.tenon.operators.view.resolve.ResultBlock.Kind;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.spec.JoinKind;
import java.io.IOException;
import java.util.Arrays;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Which result rows one join key has, and which of them a change to one input row alters. */
final class ViewRules {
  private final JoinSides sides;
  private final RowStore store;
  private final ResultRows results;
  private final OptionalInt keptIf;

  ViewRules(JoinSides sides, RowStore store, ResultRows results) {
    this.sides = sides;
    this.store = store;
    this.results = results;
    this.keptIf =
        sides.keptIf() == null
            ? OptionalInt.empty()
            : sides.table(JoinSide.LEFT).find(sides.keptIf());
  }

  /** Posts all of a join key's rows. */
  void postAll(Bucket bucket) throws IOException {
    EncodedKey key = bucket.key();
    if (bucket.rows(JoinSide.LEFT) == 0 || bucket.rows(JoinSide.RIGHT) == 0) {
      JoinSide side = bucket.rows(JoinSide.LEFT) == 0 ? JoinSide.RIGHT : JoinSide.LEFT;
      store.forEachRow(bucket, side, row -> results.replace(key, null, alone(side, row, false)));
    } else if (sides.how().hasRightColumns()) {
      store.forEachRow(
          bucket,
          JoinSide.RIGHT,
          right ->
              store.forEachRow(
                  bucket,
                  JoinSide.LEFT,
                  left -> results.post(Kind.ADDED, key, new Pair(left, right))));
    } else {
      store.forEachRow(
          bucket,
          JoinSide.LEFT,
          left -> results.replace(key, null, alone(JoinSide.LEFT, left, true)));
    }
  }

  /** Posts what follows from an update that has been stored. */
  void postChanges(JoinSide side, RowUpdate update, RowStore.Replaced replaced) throws IOException {
    if (Arrays.equals(replaced.row(), update.row())) {
      return;
    }
    Bucket bucket = replaced.bucket();
    EncodedKey key = bucket.key();
    BucketRow before = member(side, update, replaced.row());
    BucketRow after = member(side, update, update.row());
    JoinSide other = side.other();
    boolean matched = bucket.rows(other) > 0;
    boolean pairs = sides.how().hasRightColumns();
    if (!matched || (!pairs && side == JoinSide.LEFT)) {
      results.replace(key, alone(side, before, matched), alone(side, after, matched));
      return;
    }
    boolean hasSiblings = bucket.rows(side) > (after == null ? 0 : 1);
    if (pairs && before != null && after != null) {
      store.forEachRow(
          bucket, other, partner -> results.post(Kind.UPDATED, key, Pair.of(side, after, partner)));
    } else if (pairs || (!hasSiblings && (before == null || after == null))) {
      store.forEachRow(
          bucket,
          other,
          partner ->
              results.replace(
                  key,
                  rowOf(other, partner, before, hasSiblings),
                  rowOf(other, partner, after, hasSiblings)));
    }
  }

  /** The result row that a partner has with the changed row, or for want of it. */
  private @Nullable Pair rowOf(
      JoinSide side, BucketRow partner, @Nullable BucketRow changed, boolean hasSiblings) {
    if (changed == null) {
      return hasSiblings ? null : alone(side, partner, false);
    }
    return sides.how().hasRightColumns()
        ? Pair.of(side, partner, changed)
        : alone(side, partner, true);
  }

  /** The result row that an input row makes by itself, if it makes one. */
  private @Nullable Pair alone(JoinSide side, @Nullable BucketRow member, boolean matched) {
    if (member == null) {
      return null;
    }
    boolean kept =
        matched
            ? sides.how() == JoinKind.SEMI
            : sides.keepsUnmatched(side)
                && (keptIf.isEmpty() || member.row().getBoolean(keptIf.getAsInt()));
    return kept ? Pair.of(side, member, null) : null;
  }

  private @Nullable BucketRow member(JoinSide side, RowUpdate update, byte @Nullable [] row) {
    return row == null
        ? null
        : new BucketRow(update.rowKey().hashCode(), Rows.wrap(row, sides.table(side).width()));
  }
}
