package dev.tenon.schemas.values;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.Provenance;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
    TypeFamily family = TypeFamily.common(columns, "combine", (a, b) -> true, zone);
    List<Column> deciding = TypeFamily.deciding(columns).stream().map(ColumnRef::column).toList();
    Column first = deciding.get(0).named(name).nullable();
    Provenance provenance = provenance(TypeFamily.deciding(columns));
    if (family == TypeFamily.TEXT) {
      return text(first, deciding).withProvenance(provenance);
    }
    LogicalType type = first.type();
    for (ColumnRef ref : TypeFamily.deciding(columns)) {
      LogicalType both = wider(family, type, ref.column().type().copy(true));
      if (both == null) {
        throw TypeFamily.mismatch("combine", TypeFamily.deciding(columns).get(0), ref);
      }
      type = both;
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
    boolean oneZone = deciding.stream().map(Column::zone).distinct().count() == 1;
    return new Column(name, type, alike ? form : null, oneZone ? first.zone() : null, provenance);
  }

  /** Refuses durations whose counts mean different things. */
  private static Provenance provenance(List<ColumnRef> columns) {
    List<ColumnRef> durations =
        columns.stream()
            .filter(ref -> ref.column().provenance().form() instanceof Provenance.Elapsed)
            .toList();
    for (ColumnRef ref : durations) {
      ColumnRef first = durations.get(0);
      if (!Objects.equals(ref.column().provenance().form(), first.column().provenance().form())) {
        throw new UserException(
                "cannot combine column %s of %s with that of %s: they are durations in different units"
                    .formatted(
                        UserException.quote(first.column().name()),
                        first.table().label(),
                        ref.table().label()))
            .hint(
                "write them in one unit, or mix their counts with --type "
                    + UserException.shellWord(first.column().name() + "=BIGINT"));
      }
    }
    return columns.stream()
        .map(ref -> ref.column().provenance())
        .reduce(Provenance::common)
        .orElseThrow();
  }

  /** Like {@link #of}, for a key that is compared. A total below its values makes it text. */
  public static Column ofKey(String name, List<ColumnRef> columns, @Nullable ZoneId zone) {
    return Comparison.byValue(columns).equals(columns)
        ? of(name, columns, zone)
        : new Column(name, VarCharType.STRING_TYPE, TextForm.of(TextForm.Kind.TEXT));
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

  private static @Nullable LogicalType wider(TypeFamily family, LogicalType a, LogicalType b) {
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
      case TEXT -> VarCharType.STRING_TYPE;
      case BOOLEAN -> a;
      case OTHER -> widerNested(a, b);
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

  /** Lists, maps and structs widen as their parts do, and structs line their fields up by name. */
  private static @Nullable LogicalType widerNested(LogicalType a, LogicalType b) {
    if (a instanceof ArrayType one && b instanceof ArrayType other) {
      LogicalType element = widerPart(one.getElementType(), other.getElementType());
      return element == null ? null : new ArrayType(element);
    }
    if (a instanceof MapType one && b instanceof MapType other) {
      LogicalType key = widerPart(one.getKeyType(), other.getKeyType());
      LogicalType value = widerPart(one.getValueType(), other.getValueType());
      return key == null || value == null ? null : new MapType(key, value);
    }
    if (a instanceof RowType one && b instanceof RowType other) {
      Map<String, LogicalType> fields = new LinkedHashMap<>();
      one.getFields().forEach(field -> fields.put(field.getName(), field.getType().copy(true)));
      for (RowType.RowField field : other.getFields()) {
        LogicalType both =
            widerPart(fields.getOrDefault(field.getName(), field.getType()), field.getType());
        if (both == null) {
          return null;
        }
        fields.put(field.getName(), both);
      }
      return RowType.of(
          fields.values().toArray(LogicalType[]::new), fields.keySet().toArray(String[]::new));
    }
    return TypeFamily.sameShape(a, b) ? a : null;
  }

  private static @Nullable LogicalType widerPart(LogicalType a, LogicalType b) {
    TypeFamily family = TypeFamily.of(Column.of("", a));
    return family == TypeFamily.of(Column.of("", b)) && Times.isZoned(a) == Times.isZoned(b)
        ? wider(family, a.copy(true), b.copy(true))
        : null;
  }
}
