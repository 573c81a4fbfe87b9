package dev.tenon.jobs.file.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.file.format.FineClock;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.EpochUnit;
import dev.tenon.schemas.Provenance;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.ValuePrinter;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeMilliVector;
import org.apache.arrow.vector.TimeNanoVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;

/** How a column, or a part of a nested one, becomes one of Arrow's vectors. */
final class WrittenVector {
  /** Sets a row to one of Flink's internal values, which is not null. Rows come in order. */
  interface Setter {
    void set(int row, Object value);
  }

  private WrittenVector() {}

  static Field field(Column column) {
    if (column.provenance().form() instanceof Provenance.Unsigned unsigned) {
      return Field.nullable(column.name(), new ArrowType.Int(unsigned.bits(), false));
    }
    if (column.provenance().form() instanceof Provenance.Elapsed elapsed) {
      return Field.nullable(column.name(), new ArrowType.Duration(unit(elapsed.unit())));
    }
    String zone = column.shownZone();
    EpochUnit fine = FineClock.unitOf(column);
    return fine == null
        ? field(column.name(), column.type(), zone)
        : Field.nullable(column.name(), new ArrowType.Time(unit(fine), Long.SIZE));
  }

  private static Field field(String name, LogicalType type, String zone) {
    if (type instanceof ArrayType list) {
      return new Field(
          name,
          FieldType.nullable(ArrowType.List.INSTANCE),
          List.of(field("item", list.getElementType(), zone)));
    }
    if (type instanceof MapType map) {
      Field key = field(MapVector.KEY_NAME, map.getKeyType(), zone);
      List<Field> pair =
          List.of(
              new Field(key.getName(), FieldType.notNullable(key.getType()), key.getChildren()),
              field(MapVector.VALUE_NAME, map.getValueType(), zone));
      return new Field(
          name,
          FieldType.nullable(new ArrowType.Map(false)),
          List.of(
              new Field(
                  MapVector.DATA_VECTOR_NAME,
                  FieldType.notNullable(ArrowType.Struct.INSTANCE),
                  pair)));
    }
    if (type instanceof RowType struct && struct.getFieldCount() > 0) {
      return new Field(
          name,
          FieldType.nullable(ArrowType.Struct.INSTANCE),
          struct.getFields().stream()
              .map(part -> field(part.getName(), part.getType(), zone))
              .toList());
    }
    return Field.nullable(
        name,
        switch (type.getTypeRoot()) {
          case BOOLEAN -> ArrowType.Bool.INSTANCE;
          case TINYINT -> new ArrowType.Int(Byte.SIZE, true);
          case SMALLINT -> new ArrowType.Int(Short.SIZE, true);
          case INTEGER -> new ArrowType.Int(Integer.SIZE, true);
          case BIGINT -> new ArrowType.Int(Long.SIZE, true);
          case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
          case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
          case DECIMAL ->
              new ArrowType.Decimal(
                  ((DecimalType) type).getPrecision(), ((DecimalType) type).getScale(), 128);
          case DATE -> new ArrowType.Date(DateUnit.DAY);
          case TIME_WITHOUT_TIME_ZONE -> new ArrowType.Time(TimeUnit.MILLISECOND, Integer.SIZE);
          case TIMESTAMP_WITHOUT_TIME_ZONE ->
              new ArrowType.Timestamp(unit(EpochUnit.of(type)), null);
          case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
              new ArrowType.Timestamp(unit(EpochUnit.of(type)), zone);
          case BINARY, VARBINARY -> ArrowType.Binary.INSTANCE;
          default -> ArrowType.Utf8.INSTANCE;
        });
  }

  private static TimeUnit unit(EpochUnit unit) {
    return TimeUnit.values()[unit.ordinal()];
  }

  /** For a vector of the column's {@link #field}. */
  static Setter setter(Column column, FieldVector vector) {
    if (FineClock.unitOf(column) == null) {
      return setter(column.type(), vector);
    }
    return (row, text) -> {
      Long count = FineClock.count(column, text);
      if (count != null && vector instanceof TimeMicroVector micros) {
        micros.setSafe(row, count);
      } else if (count != null) {
        ((TimeNanoVector) vector).setSafe(row, count);
      }
    };
  }

  private static Setter setter(LogicalType type, FieldVector vector) {
    if (vector instanceof VarCharVector text) {
      return (row, value) ->
          text.setSafe(
              row,
              value instanceof StringData stored
                  ? stored.toBytes()
                  : ValuePrinter.print(value, type).getBytes(UTF_8));
    }
    if (vector instanceof DurationVector durations) {
      return (row, count) -> durations.setSafe(row, (Long) count);
    }
    if (vector instanceof UInt8Vector unsigned) {
      return (row, value) ->
          unsigned.setSafe(row, ((DecimalData) value).toBigDecimal().longValue());
    }
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> (row, value) -> ((BitVector) vector).setSafe(row, (Boolean) value ? 1 : 0);
      case TINYINT, SMALLINT, INTEGER, BIGINT ->
          (row, value) ->
              ((BaseIntVector) vector).setWithPossibleTruncate(row, ((Number) value).longValue());
      case FLOAT -> (row, value) -> ((Float4Vector) vector).setSafe(row, (Float) value);
      case DOUBLE -> (row, value) -> ((Float8Vector) vector).setSafe(row, (Double) value);
      case DECIMAL ->
          (row, value) ->
              ((DecimalVector) vector).setSafe(row, ((DecimalData) value).toBigDecimal());
      case DATE ->
          (row, value) ->
              ((DateDayVector) vector).setSafe(row, EpochUnit.storedDay((Integer) value));
      case TIME_WITHOUT_TIME_ZONE ->
          (row, value) -> ((TimeMilliVector) vector).setSafe(row, (Integer) value);
      case BINARY, VARBINARY ->
          (row, value) -> ((VarBinaryVector) vector).setSafe(row, (byte[]) value);
      case ARRAY -> list(((ArrayType) type).getElementType(), (ListVector) vector);
      case MAP -> map((MapType) type, (MapVector) vector);
      case ROW -> struct((RowType) type, (StructVector) vector);
      default -> {
        EpochUnit unit = EpochUnit.of(type);
        yield (row, value) ->
            ((TimeStampVector) vector).setSafe(row, unit.count((TimestampData) value));
      }
    };
  }

  /** Sets the rows from one on to the elements of an array. */
  private static Setter elements(LogicalType type, FieldVector vector) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.copy(true));
    Setter element = setter(type, vector);
    return (first, value) -> {
      ArrayData array = (ArrayData) value;
      for (int i = 0; i < array.size(); i++) {
        if (!array.isNullAt(i)) {
          element.set(first + i, getter.getElementOrNull(array, i));
        }
      }
    };
  }

  private static Setter list(LogicalType type, ListVector vector) {
    Setter elements = elements(type, vector.getDataVector());
    return (row, value) -> {
      elements.set(vector.startNewValue(row), value);
      vector.endValue(row, ((ArrayData) value).size());
    };
  }

  private static Setter map(MapType type, MapVector vector) {
    StructVector entries = (StructVector) vector.getDataVector();
    Setter keys = elements(type.getKeyType(), entries.getChildrenFromFields().get(0));
    Setter values = elements(type.getValueType(), entries.getChildrenFromFields().get(1));
    return (row, value) -> {
      MapData map = (MapData) value;
      int first = vector.startNewValue(row);
      for (int i = 0; i < map.size(); i++) {
        if (map.keyArray().isNullAt(i)) {
          throw new UserException("a map has a null key, which Arrow does not allow");
        }
        entries.setIndexDefined(first + i);
      }
      keys.set(first, map.keyArray());
      values.set(first, map.valueArray());
      vector.endValue(row, map.size());
    };
  }

  private static Setter struct(RowType type, StructVector vector) {
    List<Setter> parts = new ArrayList<>();
    for (FieldVector child : vector.getChildrenFromFields()) {
      LogicalType partType = type.getTypeAt(parts.size());
      RowData.FieldGetter getter = RowData.createFieldGetter(partType.copy(true), parts.size());
      Setter setter = setter(partType, child);
      parts.add(
          (row, struct) -> {
            Object part = getter.getFieldOrNull((RowData) struct);
            if (part != null) {
              setter.set(row, part);
            }
          });
    }
    return (row, value) -> {
      vector.setIndexDefined(row);
      parts.forEach(part -> part.set(row, value));
    };
  }
}
