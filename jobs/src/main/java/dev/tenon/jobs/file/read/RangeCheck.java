package dev.tenon.jobs.file.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.file.ColumnBound;
import dev.tenon.jobs.file.format.Part;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Numbers;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.text.WrittenTime;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Rules out stretches of a file whose least and greatest values show that no row is within the
 * bounds.
 */
record RangeCheck(List<ColumnBound> bounds) implements Part.RangeFilter {
  @Override
  public boolean mayMatch(Column column, @Nullable Object least, @Nullable Object greatest) {
    for (ColumnBound bound : bounds) {
      if (bound.column().equals(column.name())
          && (least == null
              || greatest == null
              || !overlaps(bound, column.type(), least, greatest))) {
        return false;
      }
    }
    return true;
  }

  private static boolean overlaps(
      ColumnBound bound, LogicalType type, Object least, Object greatest) {
    Integer low = compare(least, type, bound.literal());
    Integer high = compare(greatest, type, bound.literal());
    if (low == null || high == null) {
      return true;
    }
    return switch (bound.op()) {
      case EQ -> low <= 0 && high >= 0;
      case LT -> low < 0;
      case LE -> low <= 0;
      case GT -> high > 0;
      case GE -> high >= 0;
      case NOT_NULL -> true;
    };
  }

  /** Null wherever the query might compare the two in another way. */
  private static @Nullable Integer compare(
      Object value, LogicalType type, @Nullable Object literal) {
    if (literal instanceof BigDecimal number && type.is(LogicalTypeFamily.EXACT_NUMERIC)) {
      return Numbers.exact(value).compareTo(number);
    }
    if (literal instanceof BigDecimal number && type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
      float rounded = ((Number) value).floatValue();
      return Float.isNaN(rounded) || rounded == number.floatValue()
          ? null
          : (Integer) (rounded < number.floatValue() ? -1 : 1);
    }
    if (literal instanceof String text && value instanceof StringData stored) {
      return Arrays.compareUnsigned(stored.toBytes(), text.getBytes(UTF_8));
    }
    if (literal instanceof WrittenTime time
        && type.is(LogicalTypeFamily.DATETIME)
        && (time.shape() == WrittenTime.Shape.ZONED) == Times.isZoned(type)
        && (time.shape() == WrittenTime.Shape.CLOCK)
            == type.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)
        && Times.exactly(time.timestamp(), type) != null) {
      return Times.timestamp(value, type).compareTo(time.timestamp());
    }
    return null;
  }
}
