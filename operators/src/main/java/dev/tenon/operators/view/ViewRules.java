package dev.tenon.operators.view;

import dev.tenon.operators.rows.Rows;
import dev.tenon.operators.view.ResultBlock.Kind;
import dev.tenon.operators.view.ResultRows.Pair;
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
        sides.keptIf() == null ? OptionalInt.empty() : sides.table(Side.LEFT).find(sides.keptIf());
  }

  /** Posts all of a join key's rows. */
  void postAll(Bucket bucket) throws IOException {
    Key key = bucket.key();
    if (bucket.rows(Side.LEFT) == 0 || bucket.rows(Side.RIGHT) == 0) {
      Side side = bucket.rows(Side.LEFT) == 0 ? Side.RIGHT : Side.LEFT;
      store.forEachRow(bucket, side, row -> results.replace(key, null, alone(side, row, false)));
    } else if (sides.how().hasRightColumns()) {
      store.forEachRow(
          bucket,
          Side.RIGHT,
          right ->
              store.forEachRow(
                  bucket, Side.LEFT, left -> results.post(Kind.ADDED, key, new Pair(left, right))));
    } else {
      store.forEachRow(
          bucket, Side.LEFT, left -> results.replace(key, null, alone(Side.LEFT, left, true)));
    }
  }

  /** Posts what follows from an update that has been stored. */
  void postChanges(Side side, Update update, RowStore.Replaced replaced) throws IOException {
    if (Arrays.equals(replaced.row(), update.row())) {
      return;
    }
    Bucket bucket = replaced.bucket();
    Key key = bucket.key();
    Member before = member(side, update, replaced.row());
    Member after = member(side, update, update.row());
    Side other = side.other();
    boolean matched = bucket.rows(other) > 0;
    boolean pairs = sides.how().hasRightColumns();
    if (!matched || (!pairs && side == Side.LEFT)) {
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
      Side side, Member partner, @Nullable Member changed, boolean hasSiblings) {
    if (changed == null) {
      return hasSiblings ? null : alone(side, partner, false);
    }
    return sides.how().hasRightColumns()
        ? Pair.of(side, partner, changed)
        : alone(side, partner, true);
  }

  /** The result row that an input row makes by itself, if it makes one. */
  private @Nullable Pair alone(Side side, @Nullable Member member, boolean matched) {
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

  private @Nullable Member member(Side side, Update update, byte @Nullable [] row) {
    return row == null
        ? null
        : new Member(update.rowKey().hashCode(), Rows.wrap(row, sides.table(side).width()));
  }
}
