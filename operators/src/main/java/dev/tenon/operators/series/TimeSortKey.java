package dev.tenon.operators.series;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Block;
import dev.tenon.operators.batch.KeyedBlock;
import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.MergedRuns;
import dev.tenon.operators.batch.RowKey;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.Shuffle;
import dev.tenon.operators.batch.Sweep;
import dev.tenon.operators.batch.presorted.Presorted;
import dev.tenon.operators.batch.presorted.SortedInput;
import dev.tenon.operators.rows.KeySample;
import dev.tenon.operators.rows.Tally;
import dev.tenon.operators.series.TimeJoin.Side;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.JoinColumns;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * The key by which a batch join in time sorts: the by columns, the time, and two bytes that hold
 * the length of the time and the side. A row that cannot match has only a mark and its side.
 */
public final class TimeSortKey implements RowKey {
  /** How the rows of one key follow each other. */
  public enum Order {
    /** Both sides together by time, right rows before left rows of the same time. */
    BY_TIME,
    /** All right rows by time, then all left rows by time. */
    RIGHT_FIRST
  }

  /** For a plan: how {@link #sweepPresorted} works. */
  public static final String PRESORTED =
      "both sides look to be in order of key and time, so each task sweeps one range of keys as it reads";

  private static final long serialVersionUID = 1L;
  private static final int TRAILER = 2;

  /** No key that is free of nulls starts with this byte. */
  private static final byte UNMATCHABLE = (byte) 0xff;

  private final String name;
  private final Side side;
  private final Order order;
  private final boolean keepsUnmatchable;
  private final TimeJoin.Input input;
  private final Comparison.Domain domain;
  private transient @Nullable Tally nulls;
  private transient @Nullable KeySample sample;

  private TimeSortKey(String name, TimeJoin join, Side side, Order order, JoinKind how) {
    this.name = name;
    this.side = side;
    this.order = order;
    this.keepsUnmatchable = side == Side.LEFT || how.keepsUnmatchedRight();
    this.input = side == Side.LEFT ? join.left() : join.right();
    this.domain = join.axis().domain();
  }

  /** Brings each key's rows of both sides to one task, to be sorted there. */
  public static DataStream<KeyedBlock> shuffle(
      String name, TimeJoin join, List<BatchTable> sides, Order order, JoinKind how) {
    return Shuffle.byHash(
            name + ": left", sides.get(0), new TimeSortKey(name, join, Side.LEFT, order, how))
        .union(
            Shuffle.byHash(
                name + ": right",
                sides.get(1),
                new TimeSortKey(name, join, Side.RIGHT, order, how)));
  }

  /**
   * Sweeps the left and the right as they are read, if both look to be in order of key and time.
   */
  public static Optional<DataStream<Block>> sweepPresorted(
      StreamExecutionEnvironment env,
      String name,
      TimeJoin join,
      List<Scan> sides,
      Order order,
      Sweep sweep) {
    return Presorted.walk(
        env,
        name + ": join in order",
        List.of(
            new SortedInput(
                0, sides.get(0), new TimeSortKey(name, join, Side.LEFT, order, JoinKind.LEFT), 0),
            new SortedInput(
                1, sides.get(1), new TimeSortKey(name, join, Side.RIGHT, order, JoinKind.LEFT), 0)),
        (rows, task) -> sweep.run(new MergedRuns(rows), task));
  }

  /** For a plan: how the rows are brought into order. */
  public static String describe(JoinColumns columns) {
    return "sorts both sides %s, spilling to disk, and sweeps them once"
        .formatted(columns.leftBy().isEmpty() ? "by time in one task" : "by key and time");
  }

  @Override
  public void open(RuntimeContext context) {
    sample =
        KeySample.open(context, side == Side.LEFT ? KeySample.left(name) : KeySample.right(name));
    nulls =
        Tally.open(context, name, side == Side.LEFT ? Tally.What.NULL_LEFT : Tally.What.NULL_RIGHT);
  }

  @Override
  public int write(Block.Cursor row, KeyBuffer key) {
    Object point;
    try {
      point = input.key().encode(row.row(), key) ? input.time().read(row.row()) : null;
    } catch (UserException e) {
      throw e.at(input.schema().label());
    }
    if (point == null) {
      if (nulls != null) {
        nulls.add(1);
      }
      key.clear();
      key.putByte(UNMATCHABLE);
      key.putByte(side.ordinal());
      return keepsUnmatchable ? ANYWHERE : DROP;
    }
    int byLength = key.length();
    if (sample != null && sample.isEmpty()) {
      String at = requireNonNull(input.time().text(row.row()));
      sample.add(byLength == 0 ? at : input.key().describe(row.row()) + " at " + at);
    }
    if (order == Order.RIGHT_FIRST) {
      key.putByte(side.ordinal());
    }
    KeyEncoder.put(domain, point, key);
    int trailer = (key.length() - byLength) << 1 | side.ordinal();
    key.putByte(trailer >> 8);
    key.putByte(trailer);
    return byLength;
  }

  public static boolean isUnmatchable(KeyedRow row) {
    return row.bytes()[row.keyOffset()] == UNMATCHABLE;
  }

  public static boolean isLeft(KeyedRow row) {
    return (trailer(row) & 1) == Side.LEFT.ordinal();
  }

  public static boolean haveSameBy(KeyedRow one, KeyedRow other) {
    return one.sharesKeyPrefix(other, one.keyLength() - TRAILER - (trailer(one) >> 1));
  }

  /** For rows in the order {@link Order#BY_TIME}. */
  public static boolean haveSameByAndTime(KeyedRow one, KeyedRow other) {
    return one.sharesKeyPrefix(other, one.keyLength() - TRAILER);
  }

  private static int trailer(KeyedRow row) {
    int end = row.positionOffset();
    return (row.bytes()[end - 2] & 0xff) << 8 | (row.bytes()[end - 1] & 0xff);
  }
}
