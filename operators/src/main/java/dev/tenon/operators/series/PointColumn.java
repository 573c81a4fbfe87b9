package dev.tenon.operators.series;

import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.FieldStorage;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.UserException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/** Reads the times of a batch as longs: nanoseconds since 1970, or whole numbers as they are. */
public final class PointColumn {
  /** Stands for null, and is less than any point. */
  public static final long NONE = Long.MIN_VALUE;

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  static final long FURTHEST_MILLIS = Long.MAX_VALUE / 1_000_000 - 100_000;

  /** The length of a date, a space, and a time of day up to its minute. */
  private static final int MINUTE_LENGTH = "2024-01-31 09:30".length();

  private final TableSchema table;
  private final PointReader time;
  private final int[] on;
  private final Column column;
  private final RowWriter row;
  private final boolean asStored;
  private boolean allFit;

  // The last text that was parsed in full, but for its seconds.
  private long minuteHead;
  private long minuteTail;
  private long suffix;
  private long minute = NONE;

  public PointColumn(TableSchema table, PointReader time) {
    this.table = table;
    this.time = time;
    this.on = time.columns().toArray();
    this.column = table.column(on[0]);
    this.row = new RowWriter(table);
    this.asStored = on.length == 1 && time.zone() == null;
  }

  /** Null if a time is centuries away, or a number is at the end of its range. */
  public long @Nullable [] read(ColumnBatch batch) {
    allFit = true;
    ColumnVector vector = batch.vector(on[0]);
    long[] points = new long[batch.rowCount()];
    TextForm text = column.text();
    if (asStored && text == null && column.type().is(LogicalTypeFamily.TIMESTAMP)) {
      readTimestamps(vector, points);
    } else if (asStored && text == null && column.type().is(LogicalTypeRoot.BIGINT)) {
      Arrays.setAll(points, i -> vector.isNull(i) ? NONE : whole(vector.slots()[i]));
    } else if (asStored
        && text != null
        && column.is(TextForm.Kind.INFERRED)
        && text.timeFormat().pattern() == null) {
      for (int i = 0; i < points.length; i++) {
        points[i] = parse(batch, vector, i);
      }
    } else {
      Arrays.setAll(points, i -> byRule(batch, i));
    }
    return allFit ? points : null;
  }

  private void readTimestamps(ColumnVector vector, long[] points) {
    long[] millis = vector.slots();
    int[] nanos = vector.nanos();
    for (int i = 0; i < points.length; i++) {
      points[i] = nanos(millis[i], nanos.length == 0 ? 0 : nanos[i]);
    }
    for (int i = 0; vector.nulls() != null && i < points.length; i++) {
      points[i] = vector.isNull(i) ? NONE : points[i];
    }
  }

  /** Times in order mostly differ from the one before only in their seconds. */
  private long parse(ColumnBatch batch, ColumnVector vector, int index) {
    long slot = vector.slots()[index];
    byte[] text = vector.heap();
    int start = (int) (slot >> 32);
    int end = start + (int) slot;
    int at = start + MINUTE_LENGTH;
    if (slot <= 0 || end < at + 3 || text[at - 3] != ':' || text[at] != ':') {
      return byRule(batch, index);
    }
    int tens = text[at + 1] - '0';
    int ones = text[at + 2] - '0';
    long nanos = tens * 10L + ones;
    int digits = 0;
    at += 3;
    if (at + 1 < end && text[at] == '.' && isDigit(text[at + 1])) {
      for (at++; at < end && digits < 9 && isDigit(text[at]); at++, digits++) {
        nanos = nanos * 10 + (text[at] - '0');
      }
    }
    for (; digits < 9; digits++) {
      nanos *= 10;
    }
    if (tens < 0
        || tens > 5
        || ones < 0
        || ones > 9
        || end - at > 7
        || (at < end && (isDigit(text[at]) || text[at] == '.' || text[at] == ','))) {
      return byRule(batch, index);
    }
    long head = (long) WORDS.get(text, start);
    long tail = (long) WORDS.get(text, start + Long.BYTES);
    long rest = FieldStorage.inline(text, at, end - at);
    if (minute != NONE && head == minuteHead && tail == minuteTail && rest == suffix) {
      return minute + nanos;
    }
    long point = byRule(batch, index);
    minuteHead = head;
    minuteTail = tail;
    suffix = rest;
    // A zone's offset or a declared precision can leave something other than a whole minute.
    minute = point == NONE || (point - nanos) % 60_000_000_000L != 0 ? NONE : point - nanos;
    return point;
  }

  private static boolean isDigit(byte character) {
    return character >= '0' && character <= '9';
  }

  private long byRule(ColumnBatch batch, int index) {
    row.start();
    for (int field : on) {
      row.copy(field, batch.vector(field), index);
    }
    Object point;
    try {
      point = time.read(row.finish());
    } catch (UserException e) {
      throw e.at(table.label());
    }
    if (point instanceof TimestampData at) {
      return nanos(at.getMillisecond(), at.getNanoOfMillisecond());
    }
    return point == null ? NONE : whole((Long) point);
  }

  private long nanos(long millis, int nanos) {
    if (millis > FURTHEST_MILLIS || millis < -FURTHEST_MILLIS) {
      allFit = false;
      return NONE;
    }
    return millis * 1_000_000 + nanos;
  }

  private long whole(long number) {
    if (number <= NONE + 1 || number == Long.MAX_VALUE) {
      allFit = false;
      return NONE;
    }
    return number;
  }
}
