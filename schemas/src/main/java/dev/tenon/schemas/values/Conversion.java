package dev.tenon.schemas.values;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.Numbers;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.NumberText;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.ZoneId;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/** Brings one column's values into the column that {@link CommonType} found for it and others. */
public final class Conversion implements Serializable {
  private static final long serialVersionUID = 1L;

  private final ValueReader values;
  private final String origin;
  private final LogicalType from;
  private final LogicalType to;
  private final @Nullable ZoneId zone;

  private Conversion(ColumnRef source, LogicalType to, @Nullable ZoneId zone) {
    this.values = new ValueReader(source.table(), source.position());
    this.origin = source.toString();
    this.from = source.column().type();
    this.to = to;
    this.zone = Times.isZoned(to) && !Times.isZoned(from) ? zone : null;
  }

  /** Returns null where the stored field can be copied as it is. */
  public static @Nullable Conversion between(
      ColumnRef source, Column target, @Nullable ZoneId zone) {
    LogicalType stored = source.column().storedType().copy(true);
    LogicalType wanted = target.storedType().copy(true);
    boolean asIs =
        stored.equals(wanted)
            || (stored.getTypeRoot() == wanted.getTypeRoot() && !stored.getChildren().isEmpty())
            || (stored.is(LogicalTypeFamily.CHARACTER_STRING)
                && wanted.is(LogicalTypeFamily.CHARACTER_STRING))
            || (stored.is(LogicalTypeFamily.BINARY_STRING)
                && wanted.is(LogicalTypeFamily.BINARY_STRING));
    // A JSON string loses its quotes among other text.
    boolean unquotes = source.column().is(TextForm.Kind.JSON) && !target.is(TextForm.Kind.JSON);
    return asIs && !unquotes ? null : new Conversion(source, wanted, zone);
  }

  /** The converted value, or null. One that the wider type cannot hold is refused. */
  public @Nullable Object apply(RowData row) {
    Object value = values.read(row);
    if (value == null) {
      return null;
    }
    Object converted = convert(value);
    if (converted == null) {
      throw new UserException(
              "cannot widen %s to %s: the value %s would change"
                  .formatted(origin, to.asSummaryString(), ValuePrinter.print(value, from)))
          .hint("give the inputs one type, with --type or a CAST in select");
    }
    return converted;
  }

  private @Nullable Object convert(Object value) {
    if (to.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
      if (from.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
        return to.is(LogicalTypeRoot.FLOAT) ? value : (Object) ((Number) value).doubleValue();
      }
      BigDecimal exact = Numbers.exact(value);
      return NumberText.fitsDouble(exact) ? exact.doubleValue() : null;
    }
    if (to.is(LogicalTypeFamily.NUMERIC)) {
      return Numbers.exactly(Numbers.exact(value), to);
    }
    if (to.is(LogicalTypeFamily.DATETIME)) {
      TimestampData time = Times.timestamp(value, from);
      return Times.exactly(zone == null ? time : Times.placeIn(zone, time), to);
    }
    return to.is(LogicalTypeFamily.CHARACTER_STRING)
        ? StringData.fromString(ValuePrinter.print(value, from))
        : value;
  }
}
