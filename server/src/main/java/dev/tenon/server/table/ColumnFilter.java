package dev.tenon.server.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.json.JsonDocuments;
import dev.tenon.schemas.text.NumberText;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.TypeFamily;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * What a viewer typed under a column's name: conditions with {@code |} between them, of which one
 * must hold, or none after a leading {@code !}. The manual lists the conditions.
 */
public record ColumnFilter(int column, boolean negated, List<Condition> any) {
  /** A test of one cell. */
  public sealed interface Condition {
    boolean holds(RowCells row, int column);
  }

  /** Refuses a number or time that cannot be read. */
  public static ColumnFilter parse(TableSchema table, int column, String typed) {
    String text = typed.strip();
    boolean negated = text.startsWith("!");
    List<Condition> any =
        Arrays.stream(text.substring(negated ? 1 : 0).split("\\|", -1))
            .map(String::strip)
            .filter(part -> !part.isEmpty())
            .map(part -> condition(table.column(column), part))
            .toList();
    // A filter that is only begun, as "!" is, lets every row through.
    return new ColumnFilter(column, negated || any.isEmpty(), any);
  }

  boolean admits(RowCells row) {
    for (int i = 0; i < any.size(); i++) {
      if (any.get(i).holds(row, column)) {
        return !negated;
      }
    }
    return negated;
  }

  private static Condition condition(Column column, String text) {
    if (text.equalsIgnoreCase("null")) {
      return new IsNull();
    }
    int signs = text.matches("(?s)[<>]=.*") ? 2 : text.matches("(?s)[<>=].*") ? 1 : 0;
    if (signs > 0) {
      Bound bound =
          new Bound(operand(column, text.substring(signs)), text.charAt(signs - 1) == '=');
      return new Between(text.startsWith("<") ? null : bound, text.startsWith(">") ? null : bound);
    }
    TypeFamily family = TypeFamily.of(column);
    int dots = text.indexOf("..");
    if (dots >= 0
        && EnumSet.of(TypeFamily.NUMBER, TypeFamily.TIME, TypeFamily.CLOCK).contains(family)) {
      return new Between(
          new Bound(operand(column, text.substring(0, dots)), true),
          new Bound(operand(column, text.substring(dots + 2)), true));
    }
    return family == TypeFamily.NUMBER
        ? condition(column, "=" + text)
        : new Contains(text.toLowerCase(Locale.ROOT));
  }

  private static Object operand(Column column, String typed) {
    String text = typed.strip();
    return switch (TypeFamily.of(column)) {
      case NUMBER -> number(column, text);
      case TIME, CLOCK -> time(column.type(), text);
      case BOOLEAN, TEXT, BYTES, OTHER -> StringData.fromString(text);
    };
  }

  /** Against a column of floats, 0.1 means the nearest that it can hold. */
  private static Number number(Column column, String text) {
    BigDecimal exact = NumberText.exact(text, false);
    if (exact == null) {
      throw new UserException(UserException.quote(text) + " is not a number");
    }
    if (column.type().is(LogicalTypeFamily.INTEGER_NUMERIC)
        && exact.scale() == 0
        && exact.precision() < 19) {
      return exact.longValue();
    }
    if (!Comparison.isBinaryFloat(column)) {
      return exact;
    }
    return column.type().is(LogicalTypeRoot.FLOAT)
        ? (double) exact.floatValue()
        : exact.doubleValue();
  }

  private static TimestampData time(LogicalType column, String text) {
    boolean clock = column.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE);
    LogicalType type =
        clock
            ? column
            : Times.isZoned(column) ? new LocalZonedTimestampType(9) : new TimestampType(9);
    try {
      Object time = JsonDocuments.readValue(new TextNode(text).toString(), type, ZoneOffset.UTC);
      return Times.timestamp(requireNonNull(time), type);
    } catch (UserException e) {
      throw new UserException(
          "%s is not a time such as %s"
              .formatted(UserException.quote(text), clock ? "09:30" : "2024-03-04 09:30"),
          e);
    }
  }

  private record IsNull() implements Condition {
    @Override
    public boolean holds(RowCells row, int column) {
      return row.value(column) == null;
    }
  }

  private record Contains(String part) implements Condition {
    @Override
    public boolean holds(RowCells row, int column) {
      String text = row.lowerCase(column);
      return text != null && text.contains(part);
    }
  }

  private record Bound(Object operand, boolean included) {
    /** Whether the cell is on the side of this bound that the sign gives. */
    boolean admits(int side, RowCells row, int column) {
      Object value = row.value(column);
      if (value == null || (value instanceof Double number && number.isNaN())) {
        return false;
      }
      int order;
      if (operand instanceof Long whole) {
        order = Long.compare((Long) value, whole);
      } else if (value instanceof Double number) {
        order = Double.compare(number, ((Number) operand).doubleValue() + 0.0);
      } else if (operand instanceof BigDecimal number) {
        order =
            (value instanceof Long whole ? BigDecimal.valueOf(whole) : (BigDecimal) value)
                .compareTo(number);
      } else if (operand instanceof TimestampData time) {
        order = ((TimestampData) value).compareTo(time);
      } else {
        order =
            (value instanceof StringData text ? text : StringData.fromString(row.text(column)))
                .compareTo((StringData) operand);
      }
      return order == 0 ? included : Integer.signum(order) == side;
    }
  }

  private record Between(@Nullable Bound low, @Nullable Bound high) implements Condition {
    @Override
    public boolean holds(RowCells row, int column) {
      return (low == null || low.admits(1, row, column))
          && (high == null || high.admits(-1, row, column));
    }
  }
}
