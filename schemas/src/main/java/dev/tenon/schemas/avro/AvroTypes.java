package dev.tenon.schemas.avro;

import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.util.List;
import java.util.Set;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BinaryType;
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
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;

/** The Flink type that holds every value of an Avro schema. */
final class AvroTypes {
  /** A named schema used twice at each level doubles in size, so depth alone is no bound. */
  private static final int MOST_PARTS = 10 * Limits.COLUMNS;

  private int parts;

  private AvroTypes() {}

  static LogicalType of(Schema schema) {
    return new AvroTypes().type(schema, 1);
  }

  /** A union's members other than null; for any other schema, itself. */
  static List<Schema> members(Schema schema) {
    return schema.isUnion()
        ? schema.getTypes().stream().filter(member -> member.getType() != Schema.Type.NULL).toList()
        : List.of(schema);
  }

  /** The fields of the row that stands for a union of several members. */
  static List<String> memberNames(Schema union) {
    List<String> names = members(union).stream().map(Schema::getName).toList();
    return Set.copyOf(names).size() == names.size()
        ? names
        : members(union).stream().map(Schema::getFullName).toList();
  }

  /** The name of a schema's logical type, or "" if it has none that is valid. */
  static String logical(Schema schema) {
    return schema.getLogicalType() == null ? "" : schema.getLogicalType().getName();
  }

  /** The schema as a message shows it. */
  static String describe(Schema schema) {
    if (schema.isUnion()) {
      return String.join(" or ", schema.getTypes().stream().map(AvroTypes::describe).toList());
    }
    return logical(schema).isEmpty() ? schema.getType().getName() : logical(schema);
  }

  private LogicalType type(Schema schema, int depth) {
    if (depth > Limits.NESTING || ++parts > MOST_PARTS) {
      throw new UserException(
          "the Avro schema contains itself, is nested more than %d deep or has more than %d parts"
              .formatted(Limits.NESTING, MOST_PARTS));
    }
    return switch (schema.getType()) {
      case NULL -> VarCharType.STRING_TYPE;
      case UNION -> union(schema, depth);
      case ARRAY -> new ArrayType(false, type(schema.getElementType(), depth + 1));
      case MAP ->
          new MapType(
              false, VarCharType.STRING_TYPE.copy(false), type(schema.getValueType(), depth + 1));
      case RECORD ->
          row(
              schema.getFields().stream().map(AvroNames::column).toList(),
              schema.getFields().stream().map(field -> type(field.schema(), depth + 1)).toList());
      default -> scalar(schema).copy(false);
    };
  }

  private LogicalType union(Schema schema, int depth) {
    List<Schema> members = members(schema);
    if (members.isEmpty()) {
      return VarCharType.STRING_TYPE;
    }
    LogicalType type =
        members.size() == 1
            ? type(members.get(0), depth)
            : row(
                memberNames(schema),
                members.stream().map(member -> type(member, depth + 1).copy(true)).toList());
    return type.copy(schema.isNullable());
  }

  private static RowType row(List<String> names, List<LogicalType> types) {
    return RowType.of(false, types.toArray(LogicalType[]::new), names.toArray(String[]::new));
  }

  /** What no Flink type holds exactly, such as a microsecond of the day, is text. */
  private static LogicalType scalar(Schema schema) {
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      return decimal.getPrecision() <= DecimalType.MAX_PRECISION
          ? new DecimalType(decimal.getPrecision(), decimal.getScale())
          : VarCharType.STRING_TYPE;
    }
    return switch (logical(schema)) {
      case "date" -> new DateType();
      case "time-millis" -> new TimeType(3);
      case "time-micros", "uuid" -> VarCharType.STRING_TYPE;
      case "timestamp-millis" -> new LocalZonedTimestampType(3);
      case "timestamp-micros" -> new LocalZonedTimestampType(6);
      case "timestamp-nanos" -> new LocalZonedTimestampType(9);
      case "local-timestamp-millis" -> new TimestampType(3);
      case "local-timestamp-micros" -> new TimestampType(6);
      case "local-timestamp-nanos" -> new TimestampType(9);
      default -> primitive(schema);
    };
  }

  private static LogicalType primitive(Schema schema) {
    return switch (schema.getType()) {
      case BOOLEAN -> new BooleanType();
      case INT -> new IntType();
      case LONG -> new BigIntType();
      case FLOAT -> new FloatType();
      case DOUBLE -> new DoubleType();
      case BYTES -> new VarBinaryType(VarBinaryType.MAX_LENGTH);
      case FIXED -> new BinaryType(Math.max(1, schema.getFixedSize()));
      default -> VarCharType.STRING_TYPE;
    };
  }
}
