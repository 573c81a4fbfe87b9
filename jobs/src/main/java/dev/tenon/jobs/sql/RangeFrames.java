package dev.tenon.jobs.sql;

import dev.tenon.jobs.pipeline.SqlToken;
import dev.tenon.schemas.UserException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * Lets a batch query have {@code OVER (ORDER BY ts RANGE INTERVAL '5' SECOND PRECEDING)}. Flink
 * makes code for that which does not compile, so the time and the interval become nanoseconds.
 */
public final class RangeFrames {
  private static final List<String> UNITS = List.of("DAY", "HOUR", "MINUTE", "SECOND");
  private static final List<Integer> SECONDS = List.of(86_400, 3_600, 60, 1);

  private RangeFrames() {}

  public static String mended(String sql) {
    SqlEdits text = new SqlEdits(sql);
    for (int at = 0; at < text.tokens().size(); at++) {
      if (text.is(at, "(") && text.is(at - 1, "OVER", "AS")) {
        mendWindow(text, at);
      }
    }
    return text.edited();
  }

  private static void mendWindow(SqlEdits text, int open) {
    int depth = text.tokens().get(open).depth() + 1;
    int timeStart = -1;
    int timeEnd = -1;
    boolean inRange = false;
    boolean hasInterval = false;
    for (int at = open + 1, end = text.afterBrackets(open); at < end; at++) {
      if (text.tokens().get(at).depth() != depth) {
        continue;
      }
      if (text.is(at, "BY") && text.is(at - 1, "ORDER")) {
        timeStart = at + 1;
      } else if (timeStart > 0 && at > timeStart && text.is(at, "ASC", "DESC", "NULLS", "RANGE")) {
        timeEnd = timeEnd < 0 ? at : timeEnd;
        inRange |= text.is(at, "RANGE");
      } else if (inRange && text.is(at, "INTERVAL") && text.is(at + 1, SqlToken.Kind.STRING)) {
        int after = afterInterval(text, at);
        text.replace(at, after, nanos(text, at, after).toPlainString());
        hasInterval = true;
      }
    }
    if (hasInterval) {
      text.wrap(timeStart, timeEnd, EpochNanos.NAME + "(", ")");
    }
  }

  /** The index after a literal such as {@code INTERVAL '1:30' MINUTE(2) TO SECOND}. */
  static int afterInterval(SqlEdits text, int start) {
    int at = start + 1;
    do {
      at = text.is(at + 2, "(") ? text.afterBrackets(at + 2) : at + 2;
    } while (text.is(at, "TO"));
    return Math.min(at, text.tokens().size());
  }

  private static BigDecimal nanos(SqlEdits text, int start, int end) {
    List<String> parts = List.of(text.tokens().get(start + 1).text().strip().split("[ :]", -1));
    String unit =
        text.tokens().get(end > start + 2 ? start + 2 : start).text().toUpperCase(Locale.ROOT);
    int first = UNITS.indexOf(unit.replaceFirst("S$", ""));
    if (first < 0
        || first + parts.size() > UNITS.size()
        || !parts.stream().allMatch(part -> part.matches("\\d{1,10}(\\.\\d{1,9})?"))) {
      throw new UserException("a RANGE cannot be " + text.text(start, end))
          .hint("give it in days, hours, minutes or seconds, as in INTERVAL '30' DAY");
    }
    BigDecimal seconds = BigDecimal.ZERO;
    for (int i = 0; i < parts.size(); i++) {
      seconds =
          seconds.add(
              new BigDecimal(parts.get(i)).multiply(BigDecimal.valueOf(SECONDS.get(first + i))));
    }
    return seconds.movePointRight(9);
  }

  /** A date or time as nanoseconds since 1970, which over ten thousand years do not fit a long. */
  public static final class EpochNanos extends ScalarFunction {
    static final String NAME = "tenon_epoch_nanos";

    private static final long serialVersionUID = 1L;

    @Override
    public TypeInference getTypeInference(DataTypeFactory factory) {
      return TypeInference.newBuilder()
          .inputTypeStrategy(
              InputTypeStrategies.sequence(InputTypeStrategies.logical(LogicalTypeFamily.DATETIME)))
          .outputTypeStrategy(TypeStrategies.explicit(DataTypes.DECIMAL(30, 0)))
          .build();
    }

    public @Nullable BigDecimal eval(@Nullable Object time) {
      if (time instanceof LocalTime clock) {
        return BigDecimal.valueOf(clock.toNanoOfDay());
      }
      if (time instanceof LocalDate date) {
        return eval(date.atStartOfDay());
      }
      if (time instanceof LocalDateTime local) {
        return eval(local.toInstant(ZoneOffset.UTC));
      }
      return time instanceof Instant instant
          ? BigDecimal.valueOf(instant.getEpochSecond())
              .movePointRight(9)
              .add(BigDecimal.valueOf(instant.getNano()))
          : null;
    }
  }
}
