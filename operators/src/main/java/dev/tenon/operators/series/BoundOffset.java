package dev.tenon.operators.series;

import dev.tenon.schemas.Times;
import dev.tenon.schemas.spec.Offset;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Duration;
import org.apache.flink.table.data.TimestampData;

/** An {@link Offset} checked against an {@link TimeAxis}. It moves points exactly. */
public sealed interface BoundOffset extends Serializable {
  /** An infinite point stays where it is. */
  Object apply(Object point);

  /** Moves times. */
  record OfTime(long millis, int nanos) implements BoundOffset {
    private static final int MILLISECOND = 1_000_000;

    public static OfTime of(Duration duration) {
      return new OfTime(
          duration.toSeconds() * 1000 + duration.toNanosPart() / MILLISECOND,
          duration.toNanosPart() % MILLISECOND);
    }

    public Duration duration() {
      return Duration.ofMillis(millis).plusNanos(nanos);
    }

    @Override
    public TimestampData apply(Object point) {
      TimestampData time = (TimestampData) point;
      if (Times.isInfinite(time)) {
        return time;
      }
      int sum = time.getNanoOfMillisecond() + nanos;
      long moved = time.getMillisecond() + millis + sum / MILLISECOND;
      long last = Times.INFINITY.getMillisecond() - 1;
      long first = Times.NEGATIVE_INFINITY.getMillisecond() + 1;
      // No finite distance reaches an infinity.
      return moved > last
          ? TimestampData.fromEpochMillis(last, MILLISECOND - 1)
          : TimestampData.fromEpochMillis(Math.max(moved, first), sum % MILLISECOND);
    }
  }

  /** Moves numbers. The result may be of a wider kind than the point. */
  record OfNumber(BigDecimal amount) implements BoundOffset {
    @Override
    public Object apply(Object point) {
      if (TimeAxis.isInfinite(point)) {
        return point;
      }
      BigDecimal moved = TimeAxis.exact(point).add(amount);
      return point instanceof Long
              && moved.scale() == 0
              && moved.unscaledValue().bitLength() < Long.SIZE
          ? (Object) moved.longValue()
          : moved;
    }
  }
}
