package dev.tenon.jobs.file.parquet;

import dev.tenon.jobs.file.format.FineClock;
import dev.tenon.schemas.EpochUnit;
import dev.tenon.schemas.Numbers;
import dev.tenon.schemas.Provenance;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.UserException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.SmallIntType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.TinyIntType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.EnumLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UnknownLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * How one of Parquet's plain types is read.
 *
 * @param form how the value is spelt, where Flink has no type for it and it is kept as text
 * @param decode from a boxed number, boolean or {@link Binary} to Flink's internal value
 */
record LeafNode(LogicalType type, TextForm.@Nullable Kind form, UnaryOperator<Object> decode)
    implements SchemaNode {

  private static final long JULIAN_DAY_OF_1970 = 2_440_588;

  private LeafNode(LogicalType type, UnaryOperator<Object> decode) {
    this(type, null, decode);
  }

  static LeafNode of(PrimitiveType stored) {
    LogicalTypeAnnotation meaning = stored.getLogicalTypeAnnotation();
    if (meaning instanceof IntLogicalTypeAnnotation integer) {
      return integer(integer.getBitWidth(), integer.isSigned());
    }
    if (meaning instanceof DecimalLogicalTypeAnnotation decimal) {
      return decimal(decimal.getPrecision(), decimal.getScale());
    }
    if (meaning instanceof TimestampLogicalTypeAnnotation time) {
      EpochUnit unit = EpochUnit.valueOf(time.getUnit().name());
      int precision = 3 * unit.ordinal();
      return new LeafNode(
          time.isAdjustedToUTC()
              ? new LocalZonedTimestampType(precision)
              : new TimestampType(precision),
          count -> unit.time((Long) count));
    }
    if (meaning instanceof TimeLogicalTypeAnnotation time) {
      return clock(EpochUnit.valueOf(time.getUnit().name()));
    }
    if (meaning instanceof DateLogicalTypeAnnotation) {
      return new LeafNode(new DateType(), day -> EpochUnit.day((Integer) day));
    }
    if (meaning instanceof StringLogicalTypeAnnotation
        || meaning instanceof EnumLogicalTypeAnnotation) {
      return new LeafNode(VarCharType.STRING_TYPE, LeafNode::text);
    }
    if (meaning instanceof JsonLogicalTypeAnnotation) {
      return new LeafNode(VarCharType.STRING_TYPE, TextForm.Kind.JSON, LeafNode::text);
    }
    if (meaning instanceof UnknownLogicalTypeAnnotation) {
      return new LeafNode(
          VarCharType.STRING_TYPE,
          TextForm.Kind.EMPTY,
          value -> StringData.fromString(value.toString()));
    }
    if (meaning instanceof UUIDLogicalTypeAnnotation) {
      return new LeafNode(VarCharType.STRING_TYPE, LeafNode::uuid);
    }
    if (meaning instanceof Float16LogicalTypeAnnotation) {
      return new LeafNode(
          new FloatType(), half -> Float.valueOf(stored.stringifier().stringify((Binary) half)));
    }
    return switch (stored.getPrimitiveTypeName()) {
      case BOOLEAN -> new LeafNode(new BooleanType(), value -> value);
      case INT32 -> integer(Integer.SIZE, true);
      case INT64 -> integer(Long.SIZE, true);
      case FLOAT -> new LeafNode(new FloatType(), value -> value);
      case DOUBLE -> new LeafNode(new DoubleType(), value -> value);
      case INT96 -> new LeafNode(new TimestampType(9), LeafNode::int96);
      case BINARY, FIXED_LEN_BYTE_ARRAY ->
          new LeafNode(
              new VarBinaryType(VarBinaryType.MAX_LENGTH), bytes -> ((Binary) bytes).getBytes());
    };
  }

  /** What a column of this type has to remember to be written as it was. */
  static Provenance.@Nullable Form provenance(PrimitiveType stored) {
    LogicalTypeAnnotation meaning = stored.getLogicalTypeAnnotation();
    if (meaning instanceof IntLogicalTypeAnnotation integer && !integer.isSigned()) {
      return new Provenance.Unsigned(integer.getBitWidth());
    }
    if (meaning instanceof UUIDLogicalTypeAnnotation) {
      return Provenance.Fixed.UUID;
    }
    return meaning instanceof LogicalTypeAnnotation.IntervalLogicalTypeAnnotation
        ? Provenance.Fixed.INTERVAL
        : null;
  }

  /** An unsigned integer gets the next wider type. */
  private static LeafNode integer(int bits, boolean signed) {
    return switch (signed ? bits : 2 * bits) {
      case Byte.SIZE -> new LeafNode(new TinyIntType(), value -> ((Integer) value).byteValue());
      case Short.SIZE -> new LeafNode(new SmallIntType(), value -> ((Integer) value).shortValue());
      case Integer.SIZE -> new LeafNode(new IntType(), value -> value);
      case Long.SIZE ->
          new LeafNode(
              new BigIntType(),
              signed ? value -> value : value -> Integer.toUnsignedLong((Integer) value));
      default ->
          new LeafNode(
              new DecimalType(20, 0),
              value ->
                  DecimalData.fromBigDecimal(
                      new BigDecimal(Long.toUnsignedString((Long) value)), 20, 0));
    };
  }

  private static LeafNode decimal(int precision, int scale) {
    Function<Object, BigDecimal> exact =
        unscaled ->
            unscaled instanceof Binary bytes
                ? new BigDecimal(new BigInteger(bytes.getBytes()), scale)
                : BigDecimal.valueOf(((Number) unscaled).longValue(), scale);
    // Writers declare more digits than Flink has; a value that really has them is refused.
    DecimalType type =
        new DecimalType(
            Math.min(precision, DecimalType.MAX_PRECISION),
            Math.min(scale, DecimalType.MAX_PRECISION));
    return new LeafNode(
        type,
        unscaled -> {
          BigDecimal number = exact.apply(unscaled);
          Object value = Numbers.exactly(number, type);
          if (value == null) {
            throw new UserException(number + " does not fit the type " + type);
          }
          return value;
        });
  }

  /**
   * Flink's TIME stops at milliseconds, so finer times of day are text, as they are from a text
   * file.
   */
  private static LeafNode clock(EpochUnit unit) {
    if (unit == EpochUnit.MILLIS) {
      return new LeafNode(new TimeType(3), millis -> millis);
    }
    return new LeafNode(
        FineClock.column("", unit).type(),
        TextForm.Kind.INFERRED,
        count -> FineClock.text(unit, (Long) count));
  }

  private static Object text(Object bytes) {
    return StringData.fromBytes(((Binary) bytes).getBytes());
  }

  private static Object uuid(Object value) {
    ByteBuffer bytes = ByteBuffer.wrap(((Binary) value).getBytes());
    return StringData.fromString(new UUID(bytes.getLong(), bytes.getLong()).toString());
  }

  private static Object int96(Object value) {
    ByteBuffer bytes = ByteBuffer.wrap(((Binary) value).getBytes()).order(ByteOrder.LITTLE_ENDIAN);
    long nanos = bytes.getLong();
    long millis =
        (bytes.getInt() - JULIAN_DAY_OF_1970) * 86_400_000 + Math.floorDiv(nanos, 1_000_000);
    return TimestampData.fromEpochMillis(
        EpochUnit.MILLIS.time(millis).getMillisecond(), Math.floorMod(nanos, 1_000_000));
  }

  @Override
  public Converter converter(Consumer<Object> sink) {
    return new PrimitiveConverter() {
      @Override
      public void addBinary(Binary value) {
        sink.accept(decode.apply(value));
      }

      @Override
      public void addBoolean(boolean value) {
        sink.accept(decode.apply(value));
      }

      @Override
      public void addDouble(double value) {
        sink.accept(decode.apply(value));
      }

      @Override
      public void addFloat(float value) {
        sink.accept(decode.apply(value));
      }

      @Override
      public void addInt(int value) {
        sink.accept(decode.apply(value));
      }

      @Override
      public void addLong(long value) {
        sink.accept(decode.apply(value));
      }
    };
  }
}
