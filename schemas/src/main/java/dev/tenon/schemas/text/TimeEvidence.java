package dev.tenon.schemas.text;

import dev.tenon.schemas.TimeFormat;
import java.io.Serializable;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/** What a column's values have in common if they are read as times in one format. */
final class TimeEvidence implements Serializable {
  private static final long serialVersionUID = 1L;

  final TimeFormat format;
  @Nullable SampleValue misfit;
  @Nullable SampleValue zoned;
  @Nullable SampleValue zoneless;
  @Nullable SampleValue clock;
  @Nullable SampleValue infinite;
  private boolean dates = true;
  private int precision = 3;

  TimeEvidence(TimeFormat format) {
    this.format = format;
  }

  void add(@Nullable WrittenTime time, CharSequence text, long at) {
    if (time == null) {
      misfit = misfit != null ? misfit : SampleValue.of(text, at);
      return;
    }
    if (time.isInfinite()) {
      infinite = infinite != null ? infinite : SampleValue.of(text, at);
      refuseClocksAmongDates();
      return;
    }
    switch (time.shape()) {
      case ZONED -> zoned = zoned != null ? zoned : SampleValue.of(text, at);
      case CLOCK -> clock = clock != null ? clock : SampleValue.of(text, at);
      case DATE, ZONELESS -> zoneless = zoneless != null ? zoneless : SampleValue.of(text, at);
    }
    dates &= time.shape() == WrittenTime.Shape.DATE;
    precision =
        Math.max(precision, time.nano() % 1000 != 0 ? 9 : time.nano() % 1_000_000 != 0 ? 6 : 3);
    refuseClocksAmongDates();
  }

  void merge(TimeEvidence other) {
    misfit = SampleValue.earlier(misfit, other.misfit);
    zoned = SampleValue.earlier(zoned, other.zoned);
    zoneless = SampleValue.earlier(zoneless, other.zoneless);
    clock = SampleValue.earlier(clock, other.clock);
    infinite = SampleValue.earlier(infinite, other.infinite);
    dates &= other.dates;
    precision = Math.max(precision, other.precision);
    refuseClocksAmongDates();
  }

  private void refuseClocksAmongDates() {
    if (clock != null && (zoned != null || zoneless != null || infinite != null)) {
      misfit = SampleValue.earlier(misfit, clock);
    }
  }

  /** Whether no value was a finite time. */
  boolean isEndless() {
    return zoned == null && zoneless == null && clock == null;
  }

  /** STRING for times of day that are finer than the milliseconds which Flink's TIME holds. */
  LogicalType type() {
    if (clock != null) {
      return precision == 3 ? new TimeType(3) : VarCharType.STRING_TYPE;
    }
    if (zoned != null) {
      return new LocalZonedTimestampType(precision);
    }
    return dates ? new DateType() : new TimestampType(precision);
  }
}
