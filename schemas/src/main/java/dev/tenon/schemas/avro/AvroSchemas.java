package dev.tenon.schemas.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.EpochUnit;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalTypes;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Reads Avro schemas as columns, and makes them from columns. */
public final class AvroSchemas {
  private static final String NAMESPACE = "tenon";

  private AvroSchemas() {}

  /** Parses the text of an {@code .avsc} file. */
  public static Schema parse(String text) {
    return parse(List.of(text));
  }

  /** Parses the last text, which may use the names that the others define. */
  public static Schema parse(List<String> texts) {
    Schema.Parser parser =
        new Schema.Parser(NameValidator.UTF_VALIDATOR).setValidateDefaults(false);
    try {
      texts.subList(0, texts.size() - 1).forEach(parser::parse);
      return parser.parse(texts.get(texts.size() - 1));
    } catch (RuntimeException e) {
      // Avro refuses bad schemas with all kinds of exceptions, a null pointer among them.
      String reason = String.valueOf((e.getCause() == null ? e : e.getCause()).getMessage());
      throw new UserException("not an Avro schema: " + reason.lines().findFirst().orElse(""), e);
    }
  }

  /** One of Tenon's own schemas: reject, session-command, session-key or session-row. */
  public static Schema bundled(String name) {
    try (InputStream text = AvroSchemas.class.getResourceAsStream(name + ".avsc")) {
      return parse(new String(requireNonNull(text, name).readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A record's fields as columns. Any other schema is one column, named "value". */
  public static List<Column> columns(Schema schema) {
    return TableSchema.of("the Avro schema", (RowType) AvroTypes.of(asRecord(schema, "value")))
        .columns();
  }

  /** A record as it is, and any other schema as the record of one field with the same encoding. */
  public static Schema asRecord(Schema schema, String column) {
    return schema.getType() == Schema.Type.RECORD
        ? schema
        : Schema.createRecord(
            "Value",
            null,
            NAMESPACE,
            false,
            List.of(field(column, AvroNames.allowed(column), schema, null)));
  }

  /** The record that holds a table's rows. A column that may be null has null as its default. */
  public static Schema of(TableSchema table) {
    List<LogicalType> types = table.columns().stream().map(Column::type).toList();
    return record("Row", NAMESPACE, table.names(), types);
  }

  /**
   * The record of some of a record's columns, as a key. It has nothing of the rest, and no comments
   * or defaults, so that a registry keeps giving it the same id while the values' schema changes.
   */
  public static Schema key(Schema record, List<String> columns) {
    List<Schema.Field> fields = new ArrayList<>();
    for (String column : columns) {
      Schema.Field field = AvroNames.fieldFor(record, column);
      if (field == null) {
        throw new UserException(
            "the Avro schema has no field for the key column " + UserException.quote(column));
      }
      fields.add(field(column, field.name(), field.schema(), null));
    }
    return Schema.createRecord("Key", null, NAMESPACE, false, fields);
  }

  /** A field's default in Avro's binary encoding. */
  static byte[] encodedDefault(Schema.Field field) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      new GenericDatumWriter<Object>(field.schema())
          .write(
              GenericData.get().getDefaultValue(field),
              EncoderFactory.get().directBinaryEncoder(bytes, null));
    } catch (IOException | AvroRuntimeException e) {
      throw new UserException(
          "the default of the Avro field "
              + UserException.quote(field.name())
              + " does not fit its type",
          e);
    }
    return bytes.toByteArray();
  }

  private static Schema record(
      String name, String namespace, List<String> columns, List<LogicalType> types) {
    List<String> names = AvroNames.allowed(columns);
    List<Schema.Field> fields = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      Schema schema = schema(types.get(i), namespace + "." + name + "." + names.get(i));
      fields.add(
          field(
              columns.get(i),
              names.get(i),
              schema,
              schema.isNullable() ? JsonProperties.NULL_VALUE : null));
    }
    return Schema.createRecord(name, null, namespace, false, fields);
  }

  private static Schema.Field field(
      String column, String name, Schema schema, @Nullable Object fallback) {
    Schema.Field field = new Schema.Field(name, schema, null, fallback);
    if (!name.equals(column)) {
      field.addProp(AvroNames.COLUMN, column);
    }
    return field;
  }

  /** The path makes the names of nested records distinct. */
  private static Schema schema(LogicalType type, String path) {
    Schema nothing = Schema.create(Schema.Type.NULL);
    if (type.is(LogicalTypeRoot.NULL)) {
      return nothing;
    }
    return type.isNullable()
        ? Schema.createUnion(nothing, present(type, path))
        : present(type, path);
  }

  private static Schema present(LogicalType type, String path) {
    List<LogicalType> children = type.getChildren();
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
      case TINYINT, SMALLINT, INTEGER -> Schema.create(Schema.Type.INT);
      case BIGINT -> Schema.create(Schema.Type.LONG);
      case FLOAT -> Schema.create(Schema.Type.FLOAT);
      case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
      case CHAR, VARCHAR, INTERVAL_DAY_TIME, INTERVAL_YEAR_MONTH ->
          Schema.create(Schema.Type.STRING);
      case BINARY, VARBINARY -> Schema.create(Schema.Type.BYTES);
      case DECIMAL ->
          LogicalTypes.decimal(
                  LogicalTypeChecks.getPrecision(type), LogicalTypeChecks.getScale(type))
              .addToSchema(Schema.create(Schema.Type.BYTES));
      case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
      case TIME_WITHOUT_TIME_ZONE ->
          LogicalTypes.timeMillis().addToSchema(Schema.create(Schema.Type.INT));
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> timestamp(type);
      case ARRAY -> Schema.createArray(schema(children.get(0), path));
      case MAP -> Schema.createMap(schema(children.get(1), path));
      case MULTISET -> Schema.createMap(Schema.create(Schema.Type.INT));
      case ROW -> record("Row", path, ((RowType) type).getFieldNames(), children);
      default -> throw new UserException("Avro cannot hold the type " + type.asSummaryString());
    };
  }

  private static Schema timestamp(LogicalType type) {
    boolean zoned = Times.isZoned(type);
    var logical =
        switch (EpochUnit.of(type)) {
          case SECONDS, MILLIS ->
              zoned ? LogicalTypes.timestampMillis() : LogicalTypes.localTimestampMillis();
          case MICROS ->
              zoned ? LogicalTypes.timestampMicros() : LogicalTypes.localTimestampMicros();
          case NANOS -> zoned ? LogicalTypes.timestampNanos() : LogicalTypes.localTimestampNanos();
        };
    return logical.addToSchema(Schema.create(Schema.Type.LONG));
  }
}
