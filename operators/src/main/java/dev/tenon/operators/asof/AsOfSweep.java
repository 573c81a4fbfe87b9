package dev.tenon.operators.asof;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.KeyedRows;
import dev.tenon.operators.batch.Spool;
import dev.tenon.operators.batch.Sweep;
import dev.tenon.operators.rows.Tally;
import dev.tenon.operators.series.PointReader;
import dev.tenon.operators.series.TimeSortKey;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * One pass of a batch as-of join over rows in the order {@link TimeSortKey.Order#BY_TIME}. It holds
 * the carried right rows of one key and, when it looks ahead, the left rows since the last right
 * row, which go to disk if they are many.
 */
final class AsOfSweep implements AsOfRules.RowFacts<KeyedRow> {
  private static final int MOST_WAITING_BYTES = 1 << 20;

  private final BoundAsOf join;
  private final Sweep.Task task;
  private final AsOfRules<KeyedRow> rules;
  private final AsOfJoiner joiner;
  private final BinaryRowData leftFields;
  private final BinaryRowData rightFields;

  private final Tally unmatched;

  /** One more than can be carried, so that one is always free. */
  private final KeyedRow[] copies = {new KeyedRow(), new KeyedRow(), new KeyedRow()};

  private final KeyedRow waitingRow = new KeyedRow();
  private final KeyBuffer waiting = new KeyBuffer();
  private final AsOfRules.Carry<KeyedRow> carry = new AsOfRules.Carry<>();
  private @Nullable Spool overflow;

  AsOfSweep(String name, BoundAsOf join, Sweep.Task task) {
    this.join = join;
    this.task = task;
    this.rules = new AsOfRules<>(join, this);
    this.joiner = new AsOfJoiner(join);
    this.leftFields = new BinaryRowData(join.layout().left().width());
    this.rightFields = new BinaryRowData(join.layout().right().width());

    this.unmatched = Tally.open(task.runtime(), name, Tally.What.UNMATCHED_LEFT);
  }

  void run(KeyedRows sorted) throws IOException {
    KeyedRow firstOfKey = new KeyedRow();
    for (KeyedRow row = sorted.next(); row != null; row = sorted.next()) {
      if (TimeSortKey.isUnmatchable(row)) {
        // These sort last, and a join of inputs in order must keep that order.
        sendWaiting(null);
        send(row, null);
        continue;
      }
      if (!TimeSortKey.haveSameBy(row, firstOfKey)) {
        sendWaiting(null);
        carry.set(null, null);
        firstOfKey.copyFrom(row);
      }
      if (TimeSortKey.isLeft(row)) {
        takeLeft(row);
      } else {
        sendWaiting(row);
        rules.pass(carry, copyOf(row));
      }
    }
    sendWaiting(null);
  }

  private void takeLeft(KeyedRow row) throws IOException {
    KeyedRow behind = rules.behind(carry, row);
    if (!rules.looksAhead(row, behind)) {
      send(row, rules.match(row, behind, null));
    } else if (waiting.length() < MOST_WAITING_BYTES) {
      waiting.putBytes(row.bytes(), row.offset(), row.size());
    } else {
      if (overflow == null) {
        overflow = task.workspace().spool();
      }
      overflow.add(row);
    }
  }

  private void sendWaiting(@Nullable KeyedRow ahead) throws IOException {
    for (int at = 0; at < waiting.length(); ) {
      at = waitingRow.pointTo(waiting.array(), at);
      send(waitingRow, rules.match(waitingRow, rules.behind(carry, waitingRow), ahead));
    }
    waiting.clear();
    if (overflow != null) {
      overflow.finish();
      KeyedRows rows = overflow.rows();
      overflow = null;
      for (KeyedRow row = rows.next(); row != null; row = rows.next()) {
        send(row, rules.match(row, rules.behind(carry, row), ahead));
      }
    }
  }

  private void send(KeyedRow left, @Nullable KeyedRow match) {
    joiner.start(left.row(leftFields));
    if (match == null) {
      unmatched.add(1);
    } else {
      joiner.add(0, match.row(rightFields));
    }
    BinaryRowData joined = joiner.finish();
    if (joined != null) {
      task.output().add(left, joined);
    }
  }

  private KeyedRow copyOf(KeyedRow row) {
    int free = 0;
    while (copies[free] == carry.newest() || copies[free] == carry.earlier()) {
      free++;
    }
    copies[free].copyFrom(row);
    return copies[free];
  }

  /** Reads the time again, which only a tolerance or a choice between two rows calls for. */
  @Override
  public Object point(KeyedRow row) {
    return requireNonNull(
        TimeSortKey.isLeft(row)
            ? join.sides().left().time().read(row.row(leftFields))
            : read(join.rightOn(), row));
  }

  @Override
  public @Nullable Object read(PointReader column, KeyedRow right) {
    return column.read(right.row(rightFields));
  }

  @Override
  public boolean haveSameTime(KeyedRow one, KeyedRow other) {
    return TimeSortKey.haveSameByAndTime(one, other);
  }
}
