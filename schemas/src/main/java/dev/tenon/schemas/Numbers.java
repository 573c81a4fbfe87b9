package dev.tenon.schemas;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.stream.LongStream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** Moves numbers between Flink's numeric types without loss. */
public final class Numbers {
  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> 10 * power).limit(19).toArray();

  private Numbers() {}

  /** For an exponent from 0 to 18. */
  public static long powerOfTen(int exponent) {
    return POWERS_OF_TEN[exponent];
  }

  /** The exact value of a finite number in Flink's internal form. */
  public static BigDecimal exact(Object value) {
    if (value instanceof DecimalData decimal) {
      return decimal.toBigDecimal();
    }
    return value instanceof Double || value instanceof Float
        ? new BigDecimal(((Number) value).doubleValue())
        : BigDecimal.valueOf(((Number) value).longValue());
  }

  /** The number as a value of an integer or decimal type, or null if the type cannot hold it. */
  public static @Nullable Object exactly(BigDecimal value, LogicalType type) {
    try {
      return switch (type.getTypeRoot()) {
        case TINYINT -> value.byteValueExact();
        case SMALLINT -> value.shortValueExact();
        case INTEGER -> value.intValueExact();
        case BIGINT -> value.longValueExact();
        default -> {
          DecimalType decimal = (DecimalType) type;
          yield DecimalData.fromBigDecimal(
              value.setScale(decimal.getScale(), RoundingMode.UNNECESSARY),
              decimal.getPrecision(),
              decimal.getScale());
        }
      };
    } catch (ArithmeticException tooLarge) {
      return null;
    }
  }
}
