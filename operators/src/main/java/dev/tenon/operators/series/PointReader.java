package dev.tenon.operators.series;

import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.Comparison;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/** Reads where a row is on an {@link TimeAxis}. */
public interface PointReader extends Serializable {
  /** The row's point, or null if it has none. NaN is nowhere on the line. */
  @Nullable Object read(RowData row);

  /** The point as the user wrote it. */
  @Nullable String text(RowData row);

  /** The positions of the columns that it reads. */
  IntStream columns();

  /** The zone in which zoneless times are placed, if they are. */
  @Nullable ZoneId zone();

  /** A watermark of the points, on their own clock, as one of the table's time column. */
  default long ofTimeColumn(long watermark) {
    return watermark;
  }

  /** The point is the value of one column. */
  record OfColumn(Comparison.Reader column) implements PointReader {
    @Override
    public @Nullable Object read(RowData row) {
      Object point = column.read(row);
      return point instanceof Double number && number.isNaN() ? null : point;
    }

    @Override
    public @Nullable String text(RowData row) {
      return column.text(row);
    }

    @Override
    public IntStream columns() {
      return IntStream.of(column.position());
    }

    @Override
    public @Nullable ZoneId zone() {
      return column.zone();
    }
  }

  /** The point is a time of day on a date. The date is the table's time column. */
  record OfDateAndClock(Comparison.Reader date, Comparison.Reader clock, @Nullable ZoneId zone)
      implements PointReader {
    private static final long DAY_MILLIS = 86_400_000;

    @Override
    public @Nullable Object read(RowData row) {
      if (!(date.read(row) instanceof TimestampData day
          && clock.read(row) instanceof TimestampData time)) {
        return null;
      }
      if (Times.isInfinite(day)) {
        return day;
      }
      if (day.getMillisecond() % DAY_MILLIS != 0 || day.getNanoOfMillisecond() != 0) {
        throw new UserException(
            "%s is not a date, so the time of day %s cannot be added to it"
                .formatted(date.text(row), clock.text(row)));
      }
      TimestampData both =
          TimestampData.fromEpochMillis(
              day.getMillisecond() + time.getMillisecond(), time.getNanoOfMillisecond());
      return zone == null ? both : Times.placeIn(zone, both);
    }

    @Override
    public String text(RowData row) {
      return date.text(row) + " " + clock.text(row);
    }

    @Override
    public IntStream columns() {
      return IntStream.of(date.position(), clock.position());
    }

    @Override
    public long ofTimeColumn(long watermark) {
      return Math.floorDiv(watermark + 1, DAY_MILLIS) * DAY_MILLIS - 1;
    }
  }
}
