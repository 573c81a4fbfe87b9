package dev.tenon.schemas.values;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.Times;
import java.time.ZoneId;
import java.util.List;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Finds the column that holds the values of several, for a concatenation or a shared key. */
public final class CommonType {
  private CommonType() {}

  /**
   * The narrowest such column. It stays text if all are text and spell their values alike. Types
   * that do not mix are refused.
   *
   * @param zone where zoneless times are, if some columns are zoned and some are not
   */
  public static Column of(String name, List<ColumnRef> columns, @Nullable ZoneId zone) {
    Family family = Family.common(columns, "combine", zone);
    List<Column> deciding = Family.deciding(columns).stream().map(ColumnRef::column).toList();
    Column first = deciding.get(0).named(name).nullable();
    if (family == Family.TEXT) {
      return text(first, deciding);
    }
    LogicalType type = first.type();
    for (Column column : deciding) {
      type = wider(family, type, column.type().copy(true));
    }
    TextForm form =
        deciding.stream()
            .filter(column -> column.text() != null && !column.text().neutral())
            .findFirst()
            .orElse(first)
            .text();
    boolean zoned = Times.isZoned(type);
    boolean alike =
        form != null
            && deciding.stream()
                .allMatch(
                    column ->
                        column.text() != null
                            && column.text().readsAs(form)
                            && Times.isZoned(column.type()) == zoned);
    return new Column(name, type, alike ? form : null);
  }

  private static Column text(Column first, List<Column> columns) {
    if (columns.stream().allMatch(column -> column.is(TextForm.Kind.JSON))) {
      return first;
    }
    for (TextForm.Kind kind :
        List.of(TextForm.Kind.UNREAD, TextForm.Kind.EMPTY, TextForm.Kind.TEXT)) {
      for (Column column : columns) {
        if (column.is(kind)) {
          return column.named(first.name());
        }
      }
    }
    boolean untyped = columns.stream().allMatch(column -> column.text() != null);
    return new Column(
        first.name(), VarCharType.STRING_TYPE, untyped ? TextForm.of(TextForm.Kind.TEXT) : null);
  }

  private static LogicalType wider(Family family, LogicalType a, LogicalType b) {
    if (a.equals(b)) {
      return a;
    }
    return switch (family) {
      case NUMBER -> widerNumber(a, b);
      case TIME -> {
        int precision = Math.max(precision(a), precision(b));
        yield Times.isZoned(a) || Times.isZoned(b)
            ? new LocalZonedTimestampType(precision)
            : new TimestampType(precision);
      }
      case CLOCK ->
          a instanceof TimeType && b instanceof TimeType
              ? new TimeType(3)
              : VarCharType.STRING_TYPE;
      case BYTES -> new VarBinaryType(VarBinaryType.MAX_LENGTH);
      case BOOLEAN, TEXT, OTHER -> nullable(a);
    };
  }

  private static LogicalType widerNumber(LogicalType a, LogicalType b) {
    if (a.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)
        || b.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
      return new DoubleType();
    }
    if (a.is(LogicalTypeFamily.INTEGER_NUMERIC) && b.is(LogicalTypeFamily.INTEGER_NUMERIC)) {
      return precision(a) > precision(b) ? a : b;
    }
    int scale = Math.max(LogicalTypeChecks.getScale(a), LogicalTypeChecks.getScale(b));
    int whole =
        Math.max(
            precision(a) - LogicalTypeChecks.getScale(a),
            precision(b) - LogicalTypeChecks.getScale(b));
    return new DecimalType(Math.min(whole + scale, DecimalType.MAX_PRECISION), scale);
  }

  private static int precision(LogicalType type) {
    return type.is(LogicalTypeRoot.DATE) ? 3 : LogicalTypeChecks.getPrecision(type);
  }

  /** The type with null allowed at every depth. */
  private static LogicalType nullable(LogicalType type) {
    if (type instanceof ArrayType array) {
      return new ArrayType(nullable(array.getElementType()));
    }
    if (type instanceof MapType map) {
      return new MapType(map.getKeyType(), nullable(map.getValueType()));
    }
    if (type instanceof RowType row) {
      return new RowType(
          row.getFields().stream()
              .map(field -> new RowType.RowField(field.getName(), nullable(field.getType())))
              .toList());
    }
    return type.copy(true);
  }
}
