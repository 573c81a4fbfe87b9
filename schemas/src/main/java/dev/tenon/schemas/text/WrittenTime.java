package dev.tenon.schemas.text;

import dev.tenon.schemas.Times;
import org.apache.flink.table.data.TimestampData;

/**
 * A time as a text gave it.
 *
 * @param second since 1970-01-01T00:00, in UTC if the text had a zone and on its own clock if not
 */
public record WrittenTime(Shape shape, long second, int nano) {
  /** Which parts the text had. */
  public enum Shape {
    DATE,
    ZONELESS,
    ZONED,
    /** A time of day alone. */
    CLOCK
  }

  public TimestampData timestamp() {
    return TimestampData.fromEpochMillis(second * 1000 + nano / 1_000_000, nano % 1_000_000);
  }

  /** Whether it is one of the infinities, which are dates and fit any zone. */
  public boolean isInfinite() {
    return shape == Shape.DATE && Times.isInfinite(timestamp());
  }
}
