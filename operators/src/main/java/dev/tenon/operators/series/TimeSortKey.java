package dev.tenon.operators.series;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.KeyReader;
import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.shuffle.SortKeys;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.KeySample;
import dev.tenon.operators.rows.RowAssembler;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * The keys by which one side of a batch join in time sorts: the by columns, the point and the
 * position. A row that cannot match has neither of the first two.
 *
 * <p>Times and whole numbers are their longs, which is the whole of such a key but for a time that
 * is centuries away, so a point is read back from there.
 *
 * @param columns those of the side's columns that travel with the keys
 */
record TimeSortKey(
    String name,
    TimeJoin.Side side,
    TimeJoin.Input input,
    Comparison.Domain domain,
    int[] columns,
    boolean keepsUnmatchable)
    implements SortKeys {
  private static final int MILLISECOND = 1_000_000;

  /** Whether points must be read from a row's own columns. */
  static boolean readsColumns(Comparison.Domain domain) {
    return domain != Comparison.Domain.TIME && domain != Comparison.Domain.INTEGER;
  }

  @Override
  public KeyedBatch keyed(Block block) {
    try {
      int count = block.rowCount();
      KeyVector by = new KeyReader(input.schema(), input.key(), false).read(block.columns());
      // The time of a row without a key is not read, and so not refused.
      KeyVector points = readPoints(block.columns().gather(present(by, count), count));
      if (!points.hasAbsent(count)) {
        return KeyedBatch.of(block, by, points);
      }
      KeyVector matchable =
          KeyVector.of(
              count,
              (row, key) -> {
                by.appendTo(row, key);
                return !points.isAbsent(row);
              });
      return KeyedBatch.of(block, matchable, points);
    } catch (UserException e) {
      throw e.at(input.schema().label());
    }
  }

  /** The number of each row, or -1 if it has no key. */
  private static int[] present(KeyVector keys, int count) {
    int[] rows = new int[count];
    for (int row = 0; row < count; row++) {
      rows[row] = keys.isAbsent(row) ? -1 : row;
    }
    return rows;
  }

  private KeyVector readPoints(ColumnBatch batch) {
    long[] heads =
        readsColumns(domain) ? null : new PointColumn(input.schema(), input.time()).read(batch);
    if (heads != null) {
      for (int row = 0; row < heads.length; row++) {
        heads[row] = heads[row] == PointColumn.NONE ? KeyVector.ABSENT : heads[row];
      }
      return new KeyVector(heads, null);
    }
    int[] on = input.time().columns().toArray();
    ColumnBatch times = batch.select(on);
    RowAssembler rows = new RowAssembler(input.schema(), on);
    return KeyVector.of(
        batch.rowCount(), (row, key) -> put(input.time().read(rows.row(times, row)), key));
  }

  /** The second key of a batch. */
  static KeyVector points(KeyedBatch batch) {
    return batch.keys().get(1);
  }

  /** A long that compares with heads as a point does with theirs, or {@link PointColumn#NONE}. */
  long head(Object point) {
    if (point instanceof TimestampData time) {
      long millis = time.getMillisecond();
      return millis <= PointColumn.FURTHEST_MILLIS && millis >= -PointColumn.FURTHEST_MILLIS
          ? millis * MILLISECOND + time.getNanoOfMillisecond()
          : PointColumn.NONE;
    }
    return point instanceof Long number ? number : PointColumn.NONE;
  }

  private boolean put(@Nullable Object point, KeyBuffer key) {
    if (point instanceof TimestampData time && head(time) == PointColumn.NONE) {
      key.putLong(time.getMillisecond() < 0 ? Long.MIN_VALUE : Long.MAX_VALUE);
      key.putLong(time.getMillisecond());
      key.putLong(time.getNanoOfMillisecond());
    } else if (point != null && !readsColumns(domain)) {
      key.putLong(head(point));
    } else if (point != null) {
      KeyEncoder.put(domain, point, key);
    }
    return point != null;
  }

  /** The reverse of {@link #put}, unless points are read from columns. */
  Object point(KeyVector points, int row) {
    long head = points.heads()[row];
    if (domain == Comparison.Domain.INTEGER) {
      return head;
    }
    return points.tailLength(row) == 0
        ? TimestampData.fromEpochMillis(
            Math.floorDiv(head, MILLISECOND), Math.floorMod(head, MILLISECOND))
        : TimestampData.fromEpochMillis(
            points.tailWord(row, 0), (int) points.tailWord(row, Long.BYTES));
  }

  @Override
  public KeyedBatch admit(Block block, KeyedBatch keyed, Tallies tallies) {
    boolean left = side == TimeJoin.Side.LEFT;
    KeyedBatch narrow = keyed.withRows(keyed.rows().select(columns));
    KeyedBatch matchable = narrow.withoutAbsent();
    tallies.add(
        name,
        left ? Tally.What.NULL_LEFT : Tally.What.NULL_RIGHT,
        keyed.rowCount() - matchable.rowCount());
    tallies.sample(left ? KeySample.left(name) : KeySample.right(name), () -> describeFirst(keyed));
    return keepsUnmatchable ? narrow : matchable;
  }

  private String describeFirst(KeyedBatch keyed) {
    KeyedBatch matchable = keyed.withoutAbsent();
    return matchable.rowCount() == 0 ? "" : input.describe(matchable.rows(), 0);
  }
}
