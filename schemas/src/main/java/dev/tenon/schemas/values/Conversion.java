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
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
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
            || (!stored.getChildren().isEmpty() && TypeFamily.sameShape(stored, wanted))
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
    Object converted = convert(value, from, to);
    if (converted == null) {
      throw new UserException(
              "cannot widen %s to %s: the value %s would change"
                  .formatted(origin, to.asSummaryString(), ValuePrinter.print(value, from)))
          .hint("give the inputs one type, with --type or a CAST in select");
    }
    return converted;
  }

  /** Null if the value would change. */
  private @Nullable Object convert(Object value, LogicalType from, LogicalType to) {
    if (from instanceof ArrayType list && to instanceof ArrayType wider) {
      return elements((ArrayData) value, list.getElementType(), wider.getElementType());
    }
    if (from instanceof MapType map && to instanceof MapType wider) {
      return entries((MapData) value, map, wider);
    }
    if (from instanceof RowType struct && to instanceof RowType wider) {
      return fields((RowData) value, struct, wider);
    }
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

  private @Nullable GenericArrayData elements(ArrayData array, LogicalType from, LogicalType to) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(from.copy(true));
    @Nullable Object[] converted = new Object[array.size()];
    for (int i = 0; i < converted.length; i++) {
      Object element = getter.getElementOrNull(array, i);
      if (element != null && (converted[i] = convert(element, from, to)) == null) {
        return null;
      }
    }
    return new GenericArrayData(converted);
  }

  private @Nullable MapData entries(MapData map, MapType from, MapType to) {
    GenericArrayData keys = elements(map.keyArray(), from.getKeyType(), to.getKeyType());
    GenericArrayData items = elements(map.valueArray(), from.getValueType(), to.getValueType());
    if (keys == null || items == null) {
      return null;
    }
    Map<Object, Object> entries = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      entries.put(keys.toObjectArray()[i], items.toObjectArray()[i]);
    }
    return new GenericMapData(entries);
  }

  private @Nullable RowData fields(RowData struct, RowType from, RowType to) {
    GenericRowData converted = new GenericRowData(to.getFieldCount());
    for (int i = 0; i < from.getFieldCount(); i++) {
      Object field =
          RowData.createFieldGetter(from.getTypeAt(i).copy(true), i).getFieldOrNull(struct);
      int position = to.getFieldIndex(from.getFields().get(i).getName());
      if (field != null) {
        converted.setField(position, convert(field, from.getTypeAt(i), to.getTypeAt(position)));
        if (converted.isNullAt(position)) {
          return null;
        }
      }
    }
    return converted;
  }
}
