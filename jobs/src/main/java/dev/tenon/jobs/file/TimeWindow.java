package dev.tenon.jobs.file;

import dev.tenon.jobs.file.format.Part;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Numbers;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.NumberText;
import dev.tenon.schemas.text.TimeText;
import dev.tenon.schemas.text.WrittenTime;
import dev.tenon.schemas.values.TypeFamily;
import dev.tenon.schemas.values.ValueReader;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the rows whose time is within {@code time-range} and not after {@code as-of}. A row without
 * a time is in no range.
 */
public final class TimeWindow implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Column column;
  private final int position;
  private final ValueReader times;
  private final @Nullable BigDecimal first;
  private final @Nullable BigDecimal last;

  private TimeWindow(
      TableSchema table, int position, @Nullable BigDecimal first, @Nullable BigDecimal last) {
    this.column = table.column(position);
    this.position = position;
    this.times = new ValueReader(table, position);
    this.first = first;
    this.last = last;
  }

  /** Null if the filter keeps every time. */
  public static @Nullable TimeWindow of(
      TableSchema table, SourceFilter filter, @Nullable ZoneId zone) {
    SourceFilter.TimeRange range = filter.timeRange();
    if (range == null && filter.asOf() == null) {
      return null;
    }
    if (table.time() == null) {
      throw new UserException(
              "cannot take a range of times from " + table.label() + ": it has no time column")
          .hint("name one with time");
    }
    int position = table.position(table.time(), "take the time from");
    Column column = table.column(position);
    BigDecimal first = range == null ? null : end(range.first(), table, column, zone);
    BigDecimal last = range == null ? null : end(range.last(), table, column, zone);
    BigDecimal asOf = end(filter.asOf(), table, column, zone);
    if (first != null && last != null && first.compareTo(last) > 0) {
      throw new UserException("the time-range of " + table.label() + " ends before it starts");
    }
    return new TimeWindow(
        table,
        position,
        first,
        last == null || asOf == null ? (last == null ? asOf : last) : last.min(asOf));
  }

  /** A number as it is, and a time as milliseconds on the column's own clock. */
  private static @Nullable BigDecimal end(
      @Nullable String text, TableSchema table, Column column, @Nullable ZoneId zone) {
    TextForm form = column.text();
    if (text == null || TypeFamily.isEmpty(column)) {
      return null;
    }
    LogicalType type = column.type();
    String refusal =
        "cannot compare %s with column %s (%s) of %s"
            .formatted(
                UserException.quote(text),
                UserException.quote(column.name()),
                column.typeName(),
                table.label());
    BigDecimal number = type.is(LogicalTypeFamily.NUMERIC) ? NumberText.exact(text, false) : null;
    if (number != null) {
      return type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)
          ? new BigDecimal(
              type.is(LogicalTypeRoot.FLOAT) ? number.floatValue() : number.doubleValue())
          : number;
    }
    if (!type.is(LogicalTypeFamily.DATETIME)) {
      throw new UserException(refusal)
          .hint(
              form == null || form.whyText().isEmpty()
                  ? "the column does not hold times"
                  : "it is text, since " + form.whyText());
    }
    WrittenTime time = TimeText.literal(text);
    if ((time.shape() == WrittenTime.Shape.CLOCK)
        != type.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)) {
      throw new UserException(refusal + ": only one has a date");
    }
    boolean zoned = time.shape() == WrittenTime.Shape.ZONED;
    if (zoned == Times.isZoned(type)) {
      return millis(time.timestamp());
    }
    if (zone == null) {
      throw new UserException(refusal + ": only one has a time zone")
          .hint(
              (zoned ? "leave the zone out" : "write a zone, as in 2024-01-31T00:00:00Z")
                  + ", or give the table a timezone");
    }
    return millis(
        zoned ? Times.onClockOf(zone, time.timestamp()) : Times.placeIn(zone, time.timestamp()));
  }

  private static BigDecimal millis(TimestampData time) {
    return BigDecimal.valueOf(time.getMillisecond())
        .add(BigDecimal.valueOf(time.getNanoOfMillisecond(), 6));
  }

  /** Null for NaN and the infinities. */
  private static @Nullable BigDecimal measure(Object value, LogicalType type) {
    if (type.is(LogicalTypeFamily.DATETIME)) {
      return millis(Times.timestamp(value, type));
    }
    return value instanceof Number number && !Double.isFinite(number.doubleValue())
        ? null
        : Numbers.exact(value);
  }

  public boolean holds(RowData row) {
    Object value = times.read(row);
    BigDecimal time = value == null ? null : measure(value, column.type());
    return time != null && overlaps(time, time);
  }

  /** The rows of a batch that it holds. The writer is for rows of the same table. */
  public ColumnBatch filter(ColumnBatch batch, RowWriter writer) {
    ColumnVector vector = batch.vector(position);
    IntPredicate holds =
        row -> {
          writer.start();
          writer.copy(position, vector, row);
          return holds(writer.finish());
        };
    int count = batch.rowCount();
    if (vector.nulls() == null
        && (column.storedType().is(LogicalTypeFamily.TIMESTAMP)
            || column.storedType().is(LogicalTypeRoot.BIGINT))) {
      int earliest = 0;
      int latest = 0;
      for (int row = 1; row < count; row++) {
        earliest = isBefore(vector, row, earliest) ? row : earliest;
        latest = isBefore(vector, latest, row) ? row : latest;
      }
      if (holds.test(earliest) && holds.test(latest)) {
        return batch;
      }
    }
    int[] rows = IntStream.range(0, count).filter(holds).toArray();
    return batch.gather(rows, rows.length);
  }

  private static boolean isBefore(ColumnVector times, int row, int other) {
    long[] slots = times.slots();
    return slots[row] < slots[other]
        || (slots[row] == slots[other]
            && times.nanos().length > 0
            && times.nanos()[row] < times.nanos()[other]);
  }

  /** As {@link Part.RangeFilter#mayMatch}. */
  public boolean mayMatch(Column other, @Nullable Object least, @Nullable Object greatest) {
    if (!other.equals(column)) {
      return true;
    }
    return least != null
        && greatest != null
        && overlaps(measure(least, column.type()), measure(greatest, column.type()));
  }

  private boolean overlaps(@Nullable BigDecimal least, @Nullable BigDecimal greatest) {
    return (first == null || greatest == null || greatest.compareTo(first) >= 0)
        && (last == null || least == null || least.compareTo(last) <= 0);
  }
}
