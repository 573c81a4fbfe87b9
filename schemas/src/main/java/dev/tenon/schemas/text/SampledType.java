package dev.tenon.schemas.text;

import static java.util.Objects.requireNonNull;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.EpochUnit;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.UserException;
import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * The type that a sample of a text column has, to be checked against every value as it is read. It
 * holds as long as a profile of all values would give the same column.
 *
 * @param units the units that the sample's numbers count in, if they look like epochs; null if the
 *     column is not used as a time
 */
public record SampledType(TextProfile sample, Column column, @Nullable List<EpochUnit> units)
    implements Serializable {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int MINUTE_LENGTH = "2024-01-31 09:30".length();

  /** Any number of so many digits fits its type. */
  private static final int BIGINT_DIGITS = 18;

  private static final int DOUBLE_DIGITS = 15;

  /** Null unless the sample is numbers, times or booleans that read in one way. */
  public static @Nullable SampledType of(TextProfile sample, boolean usedAsTime) {
    try {
      Column column = sample.column("", at -> "");
      return column.is(TextForm.Kind.INFERRED)
          ? new SampledType(
              sample,
              column,
              usedAsTime
                  ? sample.epochs().examples().stream()
                      .map(EpochEvidence.Example::unit)
                      .sorted()
                      .toList()
                  : null)
          : null;
    } catch (UserException ambiguous) {
      return null;
    }
  }

  /**
   * Checks values, from one thread. The usual ones pass by a test of their bytes, which is sure
   * that they would change nothing in the profile. The others are added to it.
   */
  public final class Check {
    private final TextProfile profile = sample.copy();
    private final TextForm form = requireNonNull(column.text());
    private final boolean integers = column.type().is(LogicalTypeRoot.BIGINT);

    /** Only where another value has ruled the decimal comma out does 1.075 say nothing new. */
    private final boolean decimals =
        column.type().is(LogicalTypeRoot.DOUBLE)
            && !form.decimalComma()
            && !sample.allowsDecimalComma();

    private final int fractionDigits =
        column.type().is(LogicalTypeFamily.TIMESTAMP) && form.timeFormat().pattern() == null
            ? LogicalTypeChecks.getPrecision(column.type())
            : -1;
    private final boolean counted = units != null && !sample.epochs().isRuledOut();

    /** The latest time that was profiled, and where the text after its seconds starts. */
    private byte[] time = {};

    private int zoneStart;
    private boolean changed;

    public void add(byte[] bytes, int start, int length) {
      if (!isUsual(bytes, start, start + length)) {
        profile.add(new Utf8View(bytes, start, length), 0);
        changed = true;
        int zone = fractionDigits < 0 ? -1 : afterSeconds(bytes, start, start + length);
        if (zone >= 0 && bytes[start + 4] == '-' && bytes[start + 13] == ':') {
          time = Arrays.copyOfRange(bytes, start, start + length);
          zoneStart = zone - start;
        }
      }
    }

    /** Whether the type fits the values so far. */
    public boolean holds() {
      SampledType now = changed ? of(profile, units != null) : SampledType.this;
      changed = false;
      return now != null && now.column.equals(column) && Objects.equals(now.units, units);
    }

    private boolean isUsual(byte[] bytes, int start, int end) {
      if (counted && (integers || decimals)) {
        long count = NumberText.plainInteger(new Utf8View(bytes, start, end - start));
        EpochUnit unit = Epochs.unitOf(count);
        return integers && unit != null && requireNonNull(units).contains(unit);
      }
      return (integers || decimals)
          ? isPlainNumber(bytes, start, end)
          : time.length > 0 && isInSameMinute(bytes, start, end);
    }

    private boolean isPlainNumber(byte[] bytes, int start, int end) {
      int first = start < end && bytes[start] == '-' ? start + 1 : start;
      int point = afterDigits(bytes, first, end);
      if (point == first || (bytes[first] == '0' && point > first + 1)) {
        return false;
      }
      return integers
          ? point == end && end - first <= BIGINT_DIGITS
          : end - first <= DOUBLE_DIGITS
              && (point == end
                  || (bytes[point] == '.' && afterDigits(bytes, point + 1, end) == end));
    }

    private boolean isInSameMinute(byte[] bytes, int start, int end) {
      int zone = afterSeconds(bytes, start, end);
      return zone >= 0
          && (long) WORDS.get(bytes, start) == (long) WORDS.get(time, 0)
          && (long) WORDS.get(bytes, start + Long.BYTES) == (long) WORDS.get(time, Long.BYTES)
          && (zone == end
              ? zoneStart == time.length
              : Arrays.equals(bytes, zone, end, time, zoneStart, time.length));
    }

    /** Where the seconds end, or -1 unless they follow the minute and fit the type. */
    private int afterSeconds(byte[] bytes, int start, int end) {
      int at = start + MINUTE_LENGTH;
      if (end < at + 3
          || bytes[at] != ':'
          || bytes[at + 1] > '5'
          || afterDigits(bytes, at + 1, end) != at + 3) {
        return -1;
      }
      at += 3;
      if (at == end || (bytes[at] != '.' && bytes[at] != ',')) {
        return at;
      }
      int digits = afterDigits(bytes, at + 1, end) - at - 1;
      return digits > 0 && digits <= fractionDigits ? at + 1 + digits : -1;
    }

    private static int afterDigits(byte[] bytes, int start, int end) {
      int at = start;
      while (at < end && (char) (bytes[at] - '0') <= 9) {
        at++;
      }
      return at;
    }
  }
}
