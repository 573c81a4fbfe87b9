package dev.tenon.jobs.file.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.file.format.FineClock;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.EpochUnit;
import dev.tenon.schemas.Numbers;
import dev.tenon.schemas.Provenance;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.ValuePrinter;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.MultisetType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/**
 * How a column, or a part of a nested one, is written: its Parquet type and the calls for a value.
 *
 * @param values takes Flink's internal value
 * @param number gives a value's bits, if it is stored as a number or a boolean
 */
record WrittenField(
    Type type, BiConsumer<RecordConsumer, Object> values, @Nullable ToLongFunction<Object> number) {
  private static final int DIGITS_IN_INT = 9;
  private static final int DIGITS_IN_LONG = 18;
  private static final int WIDE_DECIMAL_BYTES = 16;

  private WrittenField(Type type, BiConsumer<RecordConsumer, Object> values) {
    this(type, values, null);
  }

  static WrittenField of(Column column) {
    if (column.provenance().form() instanceof Provenance.Unsigned unsigned) {
      return number(
          column.name(),
          unsigned.bits() == Long.SIZE ? PrimitiveTypeName.INT64 : PrimitiveTypeName.INT32,
          LogicalTypeAnnotation.intType(unsigned.bits(), false),
          value -> Numbers.exact(value).longValue());
    }
    if (column.provenance().form() == Provenance.Fixed.UUID) {
      return fixed(
          column.name(),
          Provenance.Fixed.UUID.length(),
          LogicalTypeAnnotation.uuidType(),
          text -> HexFormat.of().parseHex(text.toString().replace("-", "")));
    }
    if (column.provenance().form() == Provenance.Fixed.INTERVAL) {
      return fixed(
          column.name(),
          Provenance.Fixed.INTERVAL.length(),
          LogicalTypeAnnotation.intervalType(),
          value -> (byte[]) value);
    }
    if (column.is(TextForm.Kind.JSON)) {
      return text(column.name(), LogicalTypeAnnotation.jsonType(), column.type());
    }
    EpochUnit clock = FineClock.unitOf(column);
    if (clock != null) {
      return number(
          column.name(),
          PrimitiveTypeName.INT64,
          LogicalTypeAnnotation.timeType(false, unitOf(clock)),
          value -> requireNonNull(FineClock.count(column, value)));
    }
    return of(column.name(), column.type());
  }

  private static WrittenField of(String name, LogicalType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN ->
          number(name, PrimitiveTypeName.BOOLEAN, null, value -> (Boolean) value ? 1 : 0);
      case TINYINT -> int32(name, LogicalTypeAnnotation.intType(Byte.SIZE, true));
      case SMALLINT -> int32(name, LogicalTypeAnnotation.intType(Short.SIZE, true));
      case INTEGER -> int32(name, null);
      case DATE ->
          number(
              name,
              PrimitiveTypeName.INT32,
              LogicalTypeAnnotation.dateType(),
              day -> EpochUnit.storedDay((Integer) day));
      case TIME_WITHOUT_TIME_ZONE ->
          int32(name, LogicalTypeAnnotation.timeType(false, unitOf(EpochUnit.MILLIS)));
      case BIGINT -> number(name, PrimitiveTypeName.INT64, null, value -> (Long) value);
      case FLOAT ->
          number(
              name, PrimitiveTypeName.FLOAT, null, value -> Float.floatToRawIntBits((Float) value));
      case DOUBLE ->
          number(
              name,
              PrimitiveTypeName.DOUBLE,
              null,
              value -> Double.doubleToLongBits((Double) value));
      case DECIMAL -> decimal(name, (DecimalType) type);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> {
        EpochUnit unit =
            EpochUnit.of(type) == EpochUnit.SECONDS ? EpochUnit.MILLIS : EpochUnit.of(type);
        yield number(
            name,
            PrimitiveTypeName.INT64,
            LogicalTypeAnnotation.timestampType(Times.isZoned(type), unitOf(unit)),
            value -> unit.count((TimestampData) value));
      }
      case BINARY, VARBINARY -> bytes(name, null, value -> (byte[]) value);
      case ARRAY -> list(name, ((ArrayType) type).getElementType());
      case MAP -> map(name, ((MapType) type).getKeyType(), ((MapType) type).getValueType());
      case MULTISET -> map(name, ((MultisetType) type).getElementType(), new IntType());
      case ROW -> struct(name, (RowType) type);
      default -> text(name, LogicalTypeAnnotation.stringType(), type);
    };
  }

  /** Writes the field into the group that is open, where it has this index. */
  void write(RecordConsumer out, int index, @Nullable Object value) {
    if (value != null) {
      out.startField(type.getName(), index);
      values.accept(out, value);
      out.endField(type.getName(), index);
    }
  }

  private static LogicalTypeAnnotation.TimeUnit unitOf(EpochUnit unit) {
    return LogicalTypeAnnotation.TimeUnit.valueOf(unit.name());
  }

  private static WrittenField number(
      String name,
      PrimitiveTypeName stored,
      @Nullable LogicalTypeAnnotation meaning,
      ToLongFunction<Object> bits) {
    return new WrittenField(
        Types.optional(stored).as(meaning).named(name),
        (out, value) -> {
          long number = bits.applyAsLong(value);
          switch (stored) {
            case BOOLEAN -> out.addBoolean(number != 0);
            case INT32 -> out.addInteger((int) number);
            case FLOAT -> out.addFloat(Float.intBitsToFloat((int) number));
            case DOUBLE -> out.addDouble(Double.longBitsToDouble(number));
            default -> out.addLong(number);
          }
        },
        bits);
  }

  private static WrittenField int32(String name, @Nullable LogicalTypeAnnotation meaning) {
    return number(name, PrimitiveTypeName.INT32, meaning, value -> ((Number) value).intValue());
  }

  private static WrittenField bytes(
      String name, @Nullable LogicalTypeAnnotation meaning, Function<Object, byte[]> bytes) {
    return new WrittenField(
        Types.optional(PrimitiveTypeName.BINARY).as(meaning).named(name),
        (out, value) -> out.addBinary(Binary.fromConstantByteArray(bytes.apply(value))));
  }

  private static WrittenField text(String name, LogicalTypeAnnotation meaning, LogicalType type) {
    return bytes(
        name,
        meaning,
        value ->
            value instanceof BinaryStringData text
                ? BinarySegmentUtils.copyToBytes(
                    text.getSegments(), text.getOffset(), text.getSizeInBytes())
                : ValuePrinter.print(value, type).getBytes(UTF_8));
  }

  private static WrittenField decimal(String name, DecimalType type) {
    LogicalTypeAnnotation meaning =
        LogicalTypeAnnotation.decimalType(type.getScale(), type.getPrecision());
    if (type.getPrecision() <= DIGITS_IN_LONG) {
      return number(
          name,
          type.getPrecision() <= DIGITS_IN_INT ? PrimitiveTypeName.INT32 : PrimitiveTypeName.INT64,
          meaning,
          value -> ((DecimalData) value).toUnscaledLong());
    }
    return fixed(
        name,
        WIDE_DECIMAL_BYTES,
        meaning,
        value -> {
          BigInteger unscaled = ((DecimalData) value).toBigDecimal().unscaledValue();
          return ByteBuffer.allocate(WIDE_DECIMAL_BYTES)
              .putLong(unscaled.shiftRight(Long.SIZE).longValue())
              .putLong(unscaled.longValue())
              .array();
        });
  }

  private static WrittenField fixed(
      String name, int length, LogicalTypeAnnotation meaning, Function<Object, byte[]> bytes) {
    return new WrittenField(
        Types.optional(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
            .length(length)
            .as(meaning)
            .named(name),
        (out, value) -> out.addBinary(Binary.fromConstantByteArray(bytes.apply(value))));
  }

  private static WrittenField list(String name, LogicalType elementType) {
    WrittenField element = of("element", elementType);
    ArrayData.ElementGetter elements = ArrayData.createElementGetter(elementType.copy(true));
    Type type =
        Types.optionalGroup()
            .as(LogicalTypeAnnotation.listType())
            .addField(Types.repeatedGroup().addField(element.type).named("list"))
            .named(name);
    return new WrittenField(
        type,
        (out, value) -> {
          ArrayData array = (ArrayData) value;
          repeat(
              out,
              "list",
              array.size(),
              i -> element.write(out, 0, elements.getElementOrNull(array, i)));
        });
  }

  private static WrittenField map(String name, LogicalType keyType, LogicalType valueType) {
    WrittenField key = of("key", keyType);
    WrittenField item = of("value", valueType);
    ArrayData.ElementGetter keys = ArrayData.createElementGetter(keyType.copy(true));
    ArrayData.ElementGetter items = ArrayData.createElementGetter(valueType.copy(true));
    Type type =
        Types.optionalGroup()
            .as(LogicalTypeAnnotation.mapType())
            .addField(
                Types.repeatedGroup().addFields(required(key.type), item.type).named("key_value"))
            .named(name);
    return new WrittenField(
        type,
        (out, value) -> {
          MapData map = (MapData) value;
          repeat(
              out,
              "key_value",
              map.size(),
              i -> {
                if (map.keyArray().isNullAt(i)) {
                  throw new UserException("a map has a null key, which Parquet does not allow");
                }
                key.write(out, 0, keys.getElementOrNull(map.keyArray(), i));
                item.write(out, 1, items.getElementOrNull(map.valueArray(), i));
              });
        });
  }

  private static Type required(Type type) {
    return type.isPrimitive()
        ? Types.required(type.asPrimitiveType().getPrimitiveTypeName())
            .length(type.asPrimitiveType().getTypeLength())
            .as(type.getLogicalTypeAnnotation())
            .named(type.getName())
        : Types.requiredGroup()
            .as(type.getLogicalTypeAnnotation())
            .addFields(type.asGroupType().getFields().toArray(Type[]::new))
            .named(type.getName());
  }

  private static void repeat(RecordConsumer out, String entryName, int count, IntConsumer entry) {
    out.startGroup();
    if (count > 0) {
      out.startField(entryName, 0);
      for (int i = 0; i < count; i++) {
        out.startGroup();
        entry.accept(i);
        out.endGroup();
      }
      out.endField(entryName, 0);
    }
    out.endGroup();
  }

  private static WrittenField struct(String name, RowType type) {
    if (type.getFieldCount() == 0) {
      return text(name, LogicalTypeAnnotation.jsonType(), type);
    }
    List<WrittenField> fields =
        type.getFields().stream().map(field -> of(field.getName(), field.getType())).toList();
    List<RowData.FieldGetter> getters =
        IntStream.range(0, fields.size())
            .mapToObj(i -> RowData.createFieldGetter(type.getTypeAt(i).copy(true), i))
            .toList();
    return new WrittenField(
        Types.optionalGroup()
            .addFields(fields.stream().map(WrittenField::type).toArray(Type[]::new))
            .named(name),
        (out, value) -> {
          out.startGroup();
          for (int i = 0; i < fields.size(); i++) {
            fields.get(i).write(out, i, getters.get(i).getFieldOrNull((RowData) value));
          }
          out.endGroup();
        });
  }
}
