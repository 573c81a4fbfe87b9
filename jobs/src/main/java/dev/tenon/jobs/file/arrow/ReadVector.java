package dev.tenon.jobs.file.arrow;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.jobs.file.format.FineClock;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.EpochUnit;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.Numbers;
import dev.tenon.schemas.Provenance;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.Utf8View;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DateMilliVector;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.TimeMilliVector;
import org.apache.arrow.vector.TimeSecVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.BaseListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.SmallIntType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.TinyIntType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/**
 * One of Arrow's vectors as a column.
 *
 * @param present gives Flink's internal value of a row that is not null, in the batch that is
 *     loaded
 */
record ReadVector(Column column, ValueVector vector, IntFunction<@Nullable Object> present) {

  @Nullable Object get(int row) {
    return vector.isNull(row) ? null : present.apply(row);
  }

  /** Refuses a type that Flink has nothing for. */
  static ReadVector of(ValueVector vector, DictionaryProvider dictionaries, int depth) {
    if (depth > Limits.NESTING) {
      throw new UserException("the type is nested deeper than the limit of " + Limits.NESTING);
    }
    if (vector instanceof ExtensionTypeVector<?> extension) {
      return of(extension.getUnderlyingVector(), dictionaries, depth);
    }
    Field field = vector.getField();
    if (field.getDictionary() != null && vector instanceof BaseIntVector codes) {
      ReadVector words =
          of(
              dictionaries.lookup(field.getDictionary().getId()).getVector(),
              dictionaries,
              depth + 1);
      return new ReadVector(
          words.column, vector, row -> words.get((int) codes.getValueAsLong(row)));
    }
    return field.getChildren().isEmpty()
        ? plain(vector, field.getType())
        : nested(
            (FieldVector) vector,
            ((FieldVector) vector)
                .getChildrenFromFields().stream()
                    .map(child -> of(child, dictionaries, depth + 1))
                    .toList());
  }

  private static ReadVector typed(
      LogicalType type, ValueVector vector, IntFunction<@Nullable Object> present) {
    return new ReadVector(Column.of("", type), vector, present);
  }

  private static ReadVector plain(ValueVector vector, ArrowType type) {
    return switch (type.getTypeID()) {
      case Null ->
          new ReadVector(
              new Column("", VarCharType.STRING_TYPE, TextForm.of(TextForm.Kind.EMPTY)),
              vector,
              row -> null);
      case Bool -> typed(new BooleanType(), vector, vector::getObject);
      case Int -> {
        ArrowType.Int stored = (ArrowType.Int) type;
        ReadVector read = integer((BaseIntVector) vector, stored);
        yield stored.getIsSigned()
            ? read
            : new ReadVector(
                read.column.withForm(new Provenance.Unsigned(stored.getBitWidth())),
                vector,
                read.present);
      }
      case FloatingPoint ->
          vector instanceof Float2Vector half
              ? typed(new FloatType(), vector, half::getValueAsFloat)
              : typed(
                  vector instanceof Float4Vector ? new FloatType() : new DoubleType(),
                  vector,
                  vector::getObject);
      case Decimal -> decimal(vector, (ArrowType.Decimal) type);
      case Utf8, LargeUtf8, Utf8View ->
          typed(
              VarCharType.STRING_TYPE,
              vector,
              row -> StringData.fromBytes(((VariableWidthFieldVector) vector).get(row)));
      case Binary, LargeBinary, BinaryView, FixedSizeBinary ->
          typed(new VarBinaryType(VarBinaryType.MAX_LENGTH), vector, vector::getObject);
      case Date ->
          typed(
              new DateType(),
              vector,
              row ->
                  vector instanceof DateDayVector days
                      ? EpochUnit.day(days.get(row))
                      : Math.toIntExact(
                          Math.floorDiv(((DateMilliVector) vector).get(row), 86_400_000L)));
      case Time -> clock(vector, unit(((ArrowType.Time) type).getUnit()));
      case Timestamp -> timestamp((TimeStampVector) vector, (ArrowType.Timestamp) type);
      case Duration ->
          typed(
              VarCharType.STRING_TYPE,
              vector,
              row -> StringData.fromString(vector.getObject(row).toString()));
      default -> throw unsupported(vector);
    };
  }

  private static UserException unsupported(ValueVector vector) {
    return new UserException(
            "Arrow's type " + vector.getField().getType().getTypeID() + " is not supported")
        .hint("cast the column to a plain type where the file is written");
  }

  private static EpochUnit unit(TimeUnit unit) {
    return EpochUnit.values()[unit.ordinal()];
  }

  /** An unsigned integer gets the next wider type. */
  private static ReadVector integer(BaseIntVector vector, ArrowType.Int type) {
    return switch (type.getIsSigned() ? type.getBitWidth() : 2 * type.getBitWidth()) {
      case Byte.SIZE -> typed(new TinyIntType(), vector, row -> (byte) vector.getValueAsLong(row));
      case Short.SIZE ->
          typed(new SmallIntType(), vector, row -> (short) vector.getValueAsLong(row));
      case Integer.SIZE -> typed(new IntType(), vector, row -> (int) vector.getValueAsLong(row));
      case Long.SIZE -> typed(new BigIntType(), vector, vector::getValueAsLong);
      default ->
          typed(
              new DecimalType(20, 0),
              vector,
              row ->
                  DecimalData.fromBigDecimal(
                      new BigDecimal(((UInt8Vector) vector).getObjectNoOverflow(row)), 20, 0));
    };
  }

  private static ReadVector decimal(ValueVector vector, ArrowType.Decimal stored) {
    if (stored.getBitWidth() < 128) {
      throw unsupported(vector);
    }
    int scale = Math.max(0, stored.getScale());
    DecimalType type =
        new DecimalType(
            Math.min(
                Math.max(scale, stored.getPrecision() - stored.getScale() + scale),
                DecimalType.MAX_PRECISION),
            Math.min(scale, DecimalType.MAX_PRECISION));
    return typed(
        type,
        vector,
        row -> {
          Object value = Numbers.exactly((BigDecimal) vector.getObject(row), type);
          if (value == null) {
            throw new UserException(vector.getObject(row) + " does not fit the type " + type);
          }
          return value;
        });
  }

  private static ReadVector clock(ValueVector vector, EpochUnit unit) {
    return switch (unit) {
      case SECONDS ->
          typed(new TimeType(3), vector, row -> 1000 * ((TimeSecVector) vector).get(row));
      case MILLIS -> typed(new TimeType(3), vector, ((TimeMilliVector) vector)::get);
      case MICROS, NANOS ->
          new ReadVector(
              FineClock.column("", unit),
              vector,
              row -> FineClock.text(unit, (Long) vector.getObject(row)));
    };
  }

  private static ReadVector timestamp(TimeStampVector vector, ArrowType.Timestamp stored) {
    EpochUnit unit = unit(stored.getUnit());
    int precision = Math.max(3, 3 * unit.ordinal());
    String zone = requireNonNullElse(stored.getTimezone(), "");
    LogicalType type =
        zone.isEmpty() ? new TimestampType(precision) : new LocalZonedTimestampType(precision);
    return new ReadVector(
        Column.of("", type).withZone(zone), vector, row -> unit.time(vector.get(row)));
  }

  private static ReadVector nested(FieldVector vector, List<ReadVector> parts) {
    if (vector instanceof StructVector) {
      RowType type =
          RowType.of(
              parts.stream().map(part -> part.column.type()).toArray(LogicalType[]::new),
              vector.getField().getChildren().stream().map(Field::getName).toArray(String[]::new));
      return typed(
          type,
          vector,
          row -> GenericRowData.of(parts.stream().map(part -> part.get(row)).toArray()));
    }
    ReadVector element = parts.get(0);
    IntFunction<@Nullable Object[]> elements =
        row -> range(vector, row).mapToObj(element::get).toArray();
    if (vector instanceof MapVector) {
      List<LogicalType> types = element.column.type().getChildren();
      return typed(
          new MapType(types.get(0), types.get(1)),
          vector,
          row -> {
            Map<Object, Object> map = new LinkedHashMap<>();
            for (Object entry : elements.apply(row)) {
              map.put(((GenericRowData) entry).getField(0), ((GenericRowData) entry).getField(1));
            }
            return new GenericMapData(map);
          });
    }
    if (vector instanceof BaseListVector || vector instanceof LargeListVector) {
      return typed(
          new ArrayType(element.column.type()),
          vector,
          row -> new GenericArrayData(elements.apply(row)));
    }
    throw unsupported(vector);
  }

  /** Where a row's elements are in a list's own vector of them. */
  private static IntStream range(FieldVector vector, int row) {
    long start =
        vector instanceof BaseListVector list
            ? list.getElementStartIndex(row)
            : ((LargeListVector) vector).getElementStartIndex(row);
    long end =
        vector instanceof BaseListVector list
            ? list.getElementEndIndex(row)
            : ((LargeListVector) vector).getElementEndIndex(row);
    if (end - start > Limits.ROW_BYTES) {
      throw Limits.rowTooLong();
    }
    return IntStream.range(Math.toIntExact(start), Math.toIntExact(end));
  }
}
