package dev.tenon.schemas.values;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.tenon.schemas.Times;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Period;
import java.util.HexFormat;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Prints Flink's internal values, the same way in files, records and messages. */
public final class ValuePrinter {
  private ValuePrinter() {}

  /** Nested values print as JSON; bytes as ASCII, with {@code \xNN} for the rest. */
  public static String print(Object value, LogicalType type) {
    return switch (type.getTypeRoot()) {
      case FLOAT -> plain(NumberOutput.toString((Float) value, true));
      case DOUBLE -> plain(NumberOutput.toString((Double) value, true));
      case DECIMAL -> ((DecimalData) value).toBigDecimal().toPlainString();
      case DATE, TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          dated(Times.timestamp(value, type), type);
      case TIME_WITHOUT_TIME_ZONE -> clock(LocalTime.ofNanoOfDay((Integer) value * 1_000_000L));

      case INTERVAL_DAY_TIME -> Duration.ofMillis((Long) value).toString();
      case INTERVAL_YEAR_MONTH -> Period.ofMonths((Integer) value).normalized().toString();
      case BINARY, VARBINARY -> escaped((byte[]) value);
      case ARRAY, MAP, MULTISET, ROW -> JsonPrinter.print(value, type);
      default -> value.toString();
    };
  }

  /** Keeps an exponent only for very large and very small numbers. */
  private static String plain(String shortest) {
    int mark = shortest.indexOf('E');
    if (mark < 0) {
      return shortest;
    }
    int exponent = Integer.parseInt(shortest.substring(mark + 1));
    if (exponent < -6 || exponent > 15) {
      return shortest;
    }
    BigDecimal digits = new BigDecimal(shortest).stripTrailingZeros();
    return digits.setScale(Math.max(1, digits.scale()), RoundingMode.UNNECESSARY).toPlainString();
  }

  private static String dated(TimestampData value, LogicalType type) {
    if (Times.isInfinite(value)) {
      return value.getMillisecond() > 0 ? "infinity" : "-infinity";
    }
    LocalDateTime time = value.toLocalDateTime();
    return type.is(LogicalTypeRoot.DATE)
        ? time.toLocalDate().toString()
        : time.toLocalDate() + "T" + clock(time.toLocalTime()) + (Times.isZoned(type) ? "Z" : "");
  }

  private static String clock(LocalTime time) {
    String text = time.toString();
    return text.length() == 5 ? text + ":00" : text;
  }

  private static String escaped(byte[] bytes) {
    StringBuilder text = new StringBuilder(bytes.length);
    for (byte b : bytes) {
      if (b >= ' ' && b < 127 && b != '\\') {
        text.append((char) b);
      } else {
        text.append("\\x").append(HexFormat.of().withUpperCase().toHexDigits(b));
      }
    }
    return text.toString();
  }
}
