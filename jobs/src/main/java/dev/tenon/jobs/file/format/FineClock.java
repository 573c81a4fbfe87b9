package dev.tenon.jobs.file.format;

import static java.util.Objects.requireNonNull;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.EpochUnit;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.text.TimeText;
import dev.tenon.schemas.text.WrittenTime;
import dev.tenon.schemas.values.TypeFamily;
import dev.tenon.schemas.values.ValuePrinter;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/** Times of day that are finer than the milliseconds of Flink's TIME, and so are kept as text. */
public final class FineClock {
  /** The length of the type tells text to the microsecond from that to the nanosecond. */
  private static final int MICROS_LENGTH = "00:00:00.000000".length();

  private FineClock() {}

  public static Column column(String name, EpochUnit unit) {
    return new Column(
        name,
        unit == EpochUnit.MICROS ? new VarCharType(MICROS_LENGTH) : VarCharType.STRING_TYPE,
        TextForm.of(TextForm.Kind.INFERRED));
  }

  /** The unit of such a column; null for any other. */
  public static @Nullable EpochUnit unitOf(Column column) {
    if (column.type() instanceof VarCharType text && TypeFamily.of(column) == TypeFamily.CLOCK) {
      return text.getLength() == MICROS_LENGTH ? EpochUnit.MICROS : EpochUnit.NANOS;
    }
    return null;
  }

  public static StringData text(EpochUnit unit, long sinceMidnight) {
    String stamp = ValuePrinter.print(unit.time(sinceMidnight), new TimestampType(9));
    return StringData.fromString(stamp.substring(stamp.indexOf('T') + 1));
  }

  /** A value of such a column, counted from midnight in its unit; null for a marker such as NA. */
  public static @Nullable Long count(Column column, Object text) {
    WrittenTime time = TimeText.parse(text.toString(), requireNonNull(column.text()).timeFormat());
    return time == null ? null : (Long) requireNonNull(unitOf(column)).count(time.timestamp());
  }
}
