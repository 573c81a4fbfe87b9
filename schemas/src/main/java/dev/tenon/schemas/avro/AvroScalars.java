package dev.tenon.schemas.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.schemas.EpochUnit;
import dev.tenon.schemas.Numbers;
import dev.tenon.schemas.TimeFormat;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.NumberText;
import dev.tenon.schemas.text.TimeText;
import dev.tenon.schemas.text.WrittenTime;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.Encoder;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the values that have no parts, each as the type that {@link AvroTypes} gives.
 */
final class AvroScalars {
  private static final long DAY_MILLIS = 86_400_000;

  private AvroScalars() {}

  /** Reads one value as one of Flink's internal values. */
  interface Read {
    @Nullable Object from(AvroInput input) throws IOException;
  }

  /** Writes one of Flink's internal values, which is not null. */
  interface Write {
    void to(Encoder output, Object value) throws IOException;
  }

  static Read reader(Schema schema) {
    LogicalType type = AvroTypes.of(schema);
    if (type.is(LogicalTypeFamily.TIMESTAMP)) {
      EpochUnit unit = EpochUnit.of(type);
      return input -> unit.time(input.decoder.readLong());
    }
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      Read bytes = primitiveReader(schema);
      return input -> decimal((byte[]) requireNonNull(bytes.from(input)), decimal, type);
    }
    return switch (AvroTypes.logical(schema)) {
      case "date" -> input -> day(input.decoder.readInt());
      case "time-millis" -> input -> (int) withinDay(input.decoder.readInt(), DAY_MILLIS);
      case "time-micros" -> input -> clock(withinDay(input.decoder.readLong(), DAY_MILLIS * 1000));
      case "uuid" -> schema.getType() == Schema.Type.FIXED ? AvroScalars::uuid : AvroInput::string;
      default -> primitiveReader(schema);
    };
  }

  static Write writer(Schema schema) {
    LogicalType type = AvroTypes.of(schema);
    Write primitive = primitiveWriter(schema);
    if (type.is(LogicalTypeFamily.TIMESTAMP)) {
      EpochUnit unit = EpochUnit.of(type);
      return (output, value) -> output.writeLong(unit.count((TimestampData) value));
    }
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      return (output, value) -> primitive.to(output, unscaled(value, decimal, schema));
    }
    if (AvroTypes.logical(schema).equals("date")) {
      return (output, value) -> output.writeInt(EpochUnit.storedDay((Integer) value));
    }
    if (AvroTypes.logical(schema).equals("time-micros")) {
      return (output, value) -> output.writeLong(micros(value.toString()));
    }
    if (AvroTypes.logical(schema).equals("uuid") && schema.getType() == Schema.Type.FIXED) {
      return (output, value) -> primitive.to(output, uuidBytes(value.toString()));
    }
    return primitive;
  }

  /** Reads a value whatever its logical type says. */
  static Read primitiveReader(Schema schema) {
    return switch (schema.getType()) {
      case BOOLEAN -> input -> input.decoder.readBoolean();
      case INT -> input -> input.decoder.readInt();
      case LONG -> input -> input.decoder.readLong();
      case FLOAT -> input -> input.decoder.readFloat();
      case DOUBLE -> input -> input.decoder.readDouble();
      case BYTES -> AvroInput::bytes;
      case STRING -> AvroInput::string;
      case FIXED -> input -> input.fixed(schema.getFixedSize());
      case ENUM -> {
        List<StringData> symbols =
            schema.getEnumSymbols().stream()
                .map(symbol -> StringData.fromBytes(symbol.getBytes(UTF_8)))
                .toList();
        yield input -> symbols.get(input.choice(symbols.size()));
      }
      default -> throw new IllegalArgumentException(schema.getType() + " has parts");
    };
  }

  private static Write primitiveWriter(Schema schema) {
    return switch (schema.getType()) {
      case BOOLEAN -> (output, value) -> output.writeBoolean((Boolean) value);
      case INT -> (output, value) -> output.writeInt((Integer) value);
      case LONG -> (output, value) -> output.writeLong((Long) value);
      case FLOAT -> (output, value) -> output.writeFloat((Float) value);
      case DOUBLE -> (output, value) -> output.writeDouble((Double) value);
      case BYTES -> (output, value) -> output.writeBytes((byte[]) value);
      case STRING -> (output, value) -> output.writeBytes(((StringData) value).toBytes());
      case FIXED -> (output, value) -> output.writeFixed(sized((byte[]) value, schema));
      case ENUM -> (output, value) -> output.writeEnum(symbol(value.toString(), schema));
      default -> throw new IllegalArgumentException(schema.getType() + " has parts");
    };
  }

  private static int day(int stored) {
    int day = EpochUnit.day(stored);
    if (day == stored && !EpochUnit.isDay(day)) {
      throw new UserException(day + " days from 1970 is outside the years 1 to 9999");
    }
    return day;
  }

  private static long withinDay(long count, long day) {
    if (count < 0 || count >= day) {
      throw new UserException(count + " is not a time of day");
    }
    return count;
  }

  private static StringData clock(long micros) {
    String text = LocalTime.ofNanoOfDay(micros * 1000).toString();
    return StringData.fromString(text.length() == 5 ? text + ":00" : text);
  }

  private static long micros(String text) {
    WrittenTime time = TimeText.parse(text, TimeFormat.YEAR_FIRST);
    if (time == null || time.shape() != WrittenTime.Shape.CLOCK || time.nano() % 1000 != 0) {
      throw misfit(text, "time-micros");
    }
    return time.second() * 1_000_000 + time.nano() / 1000;
  }

  private static StringData uuid(AvroInput input) throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(input.fixed(16));
    return StringData.fromString(new UUID(bytes.getLong(), bytes.getLong()).toString());
  }

  private static byte[] uuidBytes(String text) {
    try {
      return HexFormat.of().parseHex(text.replace("-", ""));
    } catch (IllegalArgumentException e) {
      throw misfit(text, "uuid");
    }
  }

  private static Object decimal(byte[] bytes, LogicalTypes.Decimal decimal, LogicalType type) {
    BigInteger unscaled = bytes.length == 0 ? BigInteger.ZERO : new BigInteger(bytes);
    BigDecimal number = new BigDecimal(unscaled, decimal.getScale());
    if (unscaled.bitLength() > 4L * decimal.getPrecision()
        || number.precision() > decimal.getPrecision()) {
      throw new UserException("a decimal has more than its " + decimal.getPrecision() + " digits");
    }
    return type.is(LogicalTypeRoot.DECIMAL)
        ? requireNonNull(Numbers.exactly(number, type))
        : StringData.fromString(number.toPlainString());
  }

  private static byte[] unscaled(Object value, LogicalTypes.Decimal decimal, Schema schema) {
    BigDecimal number =
        value instanceof DecimalData data ? data.toBigDecimal() : wide(value.toString(), decimal);
    byte[] shortest = number.unscaledValue().toByteArray();
    if (schema.getType() == Schema.Type.BYTES) {
      return shortest;
    }
    byte[] padded = new byte[schema.getFixedSize()];
    Arrays.fill(padded, (byte) (number.signum() < 0 ? -1 : 0));
    System.arraycopy(shortest, 0, padded, padded.length - shortest.length, shortest.length);
    return padded;
  }

  private static BigDecimal wide(String text, LogicalTypes.Decimal decimal) {
    BigDecimal number = NumberText.exact(text, false);
    if (number == null
        || number.stripTrailingZeros().scale() > decimal.getScale()
        || number.precision() - number.scale() > decimal.getPrecision() - decimal.getScale()) {
      throw misfit(text, "decimal");
    }
    return number.setScale(decimal.getScale(), RoundingMode.UNNECESSARY);
  }

  private static byte[] sized(byte[] bytes, Schema fixed) {
    if (bytes.length != fixed.getFixedSize()) {
      throw new UserException(
          "%d bytes do not fit %s, which has %d"
              .formatted(bytes.length, fixed.getName(), fixed.getFixedSize()));
    }
    return bytes;
  }

  private static int symbol(String text, Schema symbols) {
    if (!symbols.hasEnumSymbol(text)) {
      throw misfit(text, "enum " + symbols.getName());
    }
    return symbols.getEnumOrdinal(text);
  }

  private static UserException misfit(String text, String type) {
    return new UserException(UserException.quote(text) + " does not fit the Avro type " + type);
  }
}
