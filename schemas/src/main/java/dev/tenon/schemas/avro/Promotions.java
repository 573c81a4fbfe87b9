package dev.tenon.schemas.avro;

import dev.tenon.schemas.EpochUnit;
import dev.tenon.schemas.Numbers;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.NumberText;
import dev.tenon.schemas.text.TextParser;
import dev.tenon.schemas.values.ValuePrinter;
import java.math.BigDecimal;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/** The exact conversions between a column's type and the type of the Avro field that carries it. */
final class Promotions {
  private Promotions() {}

  /**
   * Returns null if the types never meet. The conversion refuses a value that it would change, but
   * for Avro's own promotion of an integer to the nearest float or double.
   */
  static @Nullable UnaryOperator<Object> between(LogicalType from, LogicalType to) {
    Function<Object, @Nullable Object> conversion = conversion(from, to);
    if (conversion == null) {
      return null;
    }
    if (from.copy(true).equals(to.copy(true))) {
      return UnaryOperator.identity();
    }
    return value -> {
      Object converted = conversion.apply(value);
      if (converted == null) {
        throw new UserException(
            "%s does not fit the type %s"
                .formatted(
                    UserException.quote(ValuePrinter.print(value, from)),
                    to.copy(true).asSummaryString()));
      }
      return converted;
    };
  }

  private static @Nullable Function<Object, @Nullable Object> conversion(
      LogicalType from, LogicalType to) {
    if (!from.getChildren().isEmpty() || !to.getChildren().isEmpty()) {
      return null;
    }
    if (from.is(LogicalTypeFamily.NUMERIC) && to.is(LogicalTypeFamily.NUMERIC)) {
      return value -> number(value, to);
    }
    if (from.is(LogicalTypeRoot.BIGINT) && to.is(LogicalTypeFamily.TIMESTAMP)) {
      return value -> EpochUnit.of(to).time((Long) value);
    }
    if (from.is(LogicalTypeFamily.TIMESTAMP) && to.is(LogicalTypeRoot.BIGINT)) {
      return value -> EpochUnit.of(from).count((TimestampData) value);
    }
    if (isOnCalendar(from) && isOnCalendar(to)) {
      return value -> Times.exactly(Times.timestamp(value, from), to);
    }
    if (to.is(LogicalTypeFamily.CHARACTER_STRING)) {
      return text(from);
    }
    if (from.is(LogicalTypeFamily.CHARACTER_STRING) && to.is(LogicalTypeFamily.DATETIME)) {
      TextForm form = TextForm.of(TextForm.Kind.DECLARED);
      return value -> TextParser.parse(value.toString(), to, form);
    }
    if (to.is(LogicalTypeFamily.BINARY_STRING) && from.is(LogicalTypeFamily.CHARACTER_STRING)) {
      return value -> ((StringData) value).toBytes();
    }
    boolean alike =
        from.getTypeRoot() == to.getTypeRoot()
            || (from.is(LogicalTypeFamily.BINARY_STRING) && to.is(LogicalTypeFamily.BINARY_STRING));
    return alike ? value -> value : null;
  }

  private static @Nullable Function<Object, @Nullable Object> text(LogicalType from) {
    if (from.is(LogicalTypeFamily.CHARACTER_STRING)) {
      return value -> value;
    }
    if (from.is(LogicalTypeFamily.BINARY_STRING)) {
      return value -> AvroInput.utf8((byte[]) value);
    }
    return from.isAnyOf(LogicalTypeFamily.DATETIME, LogicalTypeFamily.INTERVAL)
            || from.is(LogicalTypeRoot.DECIMAL)
        ? value -> StringData.fromString(ValuePrinter.print(value, from))
        : null;
  }

  private static boolean isOnCalendar(LogicalType type) {
    return type.is(LogicalTypeFamily.TIMESTAMP) || type.is(LogicalTypeRoot.DATE);
  }

  private static @Nullable Object number(Object value, LogicalType to) {
    boolean approximate = value instanceof Double || value instanceof Float;
    if (!to.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
      if (!approximate) {
        return Numbers.exactly(Numbers.exact(value), to);
      }
      return Double.isFinite(((Number) value).doubleValue())
          ? Numbers.exactly(
              new BigDecimal(
                  ValuePrinter.print(
                      value, value instanceof Float ? new FloatType() : new DoubleType())),
              to)
          : null;
    }
    Number number = value instanceof DecimalData decimal ? decimal.toBigDecimal() : (Number) value;
    if (to.is(LogicalTypeRoot.DOUBLE)) {
      return number instanceof BigDecimal exact && !NumberText.fitsDouble(exact)
          ? null
          : number.doubleValue();
    }
    float nearest = number.floatValue();
    boolean whole = !approximate && !(number instanceof BigDecimal);
    // A float stands for the shortest decimal that reads back as it, as 0.1f does for 0.1.
    boolean same =
        Double.compare(nearest, number.doubleValue()) == 0
            || Double.parseDouble(ValuePrinter.print(nearest, to)) == number.doubleValue();
    return whole || same ? nearest : null;
  }
}
