package dev.tenon.operators.asof;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.RowBlock;
import dev.tenon.operators.batch.RowKey;
import dev.tenon.operators.rows.KeySample;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.jspecify.annotations.Nullable;

/**
 * The key by which a batch as-of join sorts: the by columns, the time, and two bytes that hold the
 * length of the time and the side. A left row that cannot match has a key of one byte.
 */
final class AsOfSortKey implements RowKey {
  /** In the order in which rows of one time are taken. */
  enum Side {
    RIGHT,
    LEFT
  }

  private static final long serialVersionUID = 1L;
  private static final int TRAILER = 2;

  /** No key that is free of nulls starts with this byte. */
  private static final int UNMATCHABLE = 0xff;

  private final String name;
  private final Side side;
  private final String label;
  private final KeyEncoder by;
  private final Comparison.Reader time;
  private transient @Nullable Tally nulls;
  private transient @Nullable KeySample sample;

  AsOfSortKey(String name, BoundAsOf join, Side side) {
    this.name = name;
    this.side = side;
    this.label = (side == Side.LEFT ? join.layout().left() : join.layout().right()).label();
    this.by = side == Side.LEFT ? join.leftKey() : join.rightKey();
    this.time = side == Side.LEFT ? join.axis().left() : join.axis().right();
  }

  @Override
  public void open(RuntimeContext context) {
    sample =
        KeySample.open(context, side == Side.LEFT ? KeySample.left(name) : KeySample.right(name));
    nulls =
        Tally.open(context, name, side == Side.LEFT ? Tally.What.NULL_LEFT : Tally.What.NULL_RIGHT);
  }

  @Override
  public int write(RowBlock.Cursor row, KeyBuffer key) {
    Object point;
    try {
      point = by.encode(row.row(), key) ? Axis.point(time, row.row()) : null;
    } catch (UserException e) {
      throw e.at(label);
    }
    if (point == null) {
      requireNonNull(nulls).add(1);
      key.clear();
      key.putByte(UNMATCHABLE);
      return side == Side.LEFT ? ANYWHERE : DROP;
    }
    int byLength = key.length();
    if (requireNonNull(sample).isEmpty()) {
      String at = requireNonNull(time.text(row.row()));
      sample.add(byLength == 0 ? at : by.describe(row.row()) + " at " + at);
    }
    KeyEncoder.put(time.domain(), point, key);
    int trailer = (key.length() - byLength) << 1 | side.ordinal();
    key.putByte(trailer >> 8);
    key.putByte(trailer);
    return byLength;
  }

  static boolean isUnmatchable(KeyedRow row) {
    return row.keyLength() == 1;
  }

  static boolean isLeft(KeyedRow row) {
    return (trailer(row) & 1) == Side.LEFT.ordinal();
  }

  static boolean haveSameBy(KeyedRow one, KeyedRow other) {
    return one.sharesKeyPrefix(other, one.keyLength() - TRAILER - (trailer(one) >> 1));
  }

  static boolean haveSameByAndTime(KeyedRow one, KeyedRow other) {
    return one.sharesKeyPrefix(other, one.keyLength() - TRAILER);
  }

  private static int trailer(KeyedRow row) {
    int end = row.positionOffset();
    return (row.bytes()[end - 2] & 0xff) << 8 | (row.bytes()[end - 1] & 0xff);
  }
}
