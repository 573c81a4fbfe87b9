package dev.tenon.jobs.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.avro.AvroRowReader;
import dev.tenon.schemas.avro.AvroRowWriter;
import dev.tenon.schemas.avro.AvroSchemas;
import dev.tenon.schemas.json.JsonDocuments;
import dev.tenon.schemas.json.JsonRowReader;
import dev.tenon.schemas.text.NumberText;
import dev.tenon.schemas.values.JsonPrinter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * One kind of session message in Avro. A session's rows have no declared columns, so they travel as
 * maps whose values are of one union.
 */
@SuppressWarnings("ThreadLocalUsage") // The three instances are constants.
final class AvroMessage {
  private static final JsonFactory JSON = new JsonFactory();

  /** The union's members after null, in the order of the schemas. */
  private enum Cell {
    BOOLEAN,
    LONG,
    DOUBLE,
    STRING,
    JSON;

    RowData holding(Object value) {
      GenericRowData union = new GenericRowData(values().length);
      union.setField(ordinal(), value);
      return union;
    }
  }

  private final TableSchema fields;
  private final AvroRowReader reader;
  private final ThreadLocal<AvroRowWriter> writers;
  private final JsonRowReader plainFields;

  AvroMessage(String schemaName) {
    Schema schema = AvroSchemas.bundled(schemaName);
    fields = TableSchema.of(schemaName, AvroSchemas.columns(schema));
    reader = AvroRowReader.of(schema);
    writers = ThreadLocal.withInitial(() -> new AvroRowWriter(fields, schema));
    plainFields = new JsonRowReader(fields.columns(), null);
  }

  /** Takes each field as JSON text. */
  byte[] toAvro(Map<String, String> members) {
    GenericRowData message = new GenericRowData(fields.width());
    members.forEach(
        (name, json) -> {
          int field = fields.position(name, "send");
          message.setField(
              field,
              holdsCells(field)
                  ? cells(json)
                  : plainFields.read("{\"%s\":%s}".formatted(name, json).getBytes(UTF_8))[field]);
        });
    return writers.get().bytes(message);
  }

  byte[] toJson(byte[] record) {
    @Nullable Object[] values = reader.read(record, 0);
    return print(
        json -> {
          json.writeStartObject();
          for (int field = 0; field < values.length; field++) {
            Object value = values[field];
            if (value != null) {
              json.writeFieldName(fields.column(field).name());
              if (holdsCells(field)) {
                writeCells((MapData) value, json);
              } else {
                JsonPrinter.write(value, fields.column(field).type(), json);
              }
            }
          }
          json.writeEndObject();
        });
  }

  /** For a message that is one map of cells. */
  byte[] onlyFieldToJson(byte[] record) {
    return print(json -> writeCells((MapData) requireNonNull(reader.read(record, 0)[0]), json));
  }

  private boolean holdsCells(int field) {
    return fields.column(field).type().is(LogicalTypeRoot.MAP);
  }

  private static MapData cells(String object) {
    return JsonDocuments.readObject(
        object.getBytes(UTF_8),
        parser -> {
          Map<StringData, @Nullable RowData> cells = new LinkedHashMap<>();
          while (parser.nextToken() == JsonToken.FIELD_NAME) {
            StringData name = StringData.fromString(parser.currentName());
            cells.put(name, parser.nextToken() == JsonToken.VALUE_NULL ? null : cell(parser));
          }
          return new GenericMapData(cells);
        });
  }

  private static RowData cell(JsonParser parser) throws IOException {
    JsonToken token = parser.currentToken();
    if (token.isBoolean()) {
      return Cell.BOOLEAN.holding(parser.getBooleanValue());
    }
    if (token == JsonToken.VALUE_STRING) {
      return Cell.STRING.holding(StringData.fromString(parser.getText()));
    }
    if (token == JsonToken.VALUE_NUMBER_INT
        && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
      return Cell.LONG.holding(parser.getLongValue());
    }
    BigDecimal number =
        token == JsonToken.VALUE_NUMBER_FLOAT ? NumberText.exact(parser.getText(), false) : null;
    return number != null && NumberText.fitsDouble(number)
        ? Cell.DOUBLE.holding(parser.getDoubleValue())
        : Cell.JSON.holding(GenericRowData.of(StringData.fromString(JsonDocuments.copy(parser))));
  }

  private static void writeCells(MapData cells, JsonGenerator json) throws IOException {
    ArrayData names = cells.keyArray();
    ArrayData values = cells.valueArray();
    json.writeStartObject();
    for (int i = 0; i < cells.size(); i++) {
      json.writeFieldName(names.getString(i).toString());
      if (values.isNullAt(i)) {
        json.writeNull();
      } else {
        writeCell(values.getRow(i, Cell.values().length), json);
      }
    }
    json.writeEndObject();
  }

  private static void writeCell(RowData union, JsonGenerator json) throws IOException {
    for (Cell cell : Cell.values()) {
      int member = cell.ordinal();
      if (!union.isNullAt(member)) {
        switch (cell) {
          case BOOLEAN -> json.writeBoolean(union.getBoolean(member));
          case LONG -> json.writeNumber(union.getLong(member));
          case DOUBLE -> JsonPrinter.write(union.getDouble(member), new DoubleType(), json);
          case STRING -> json.writeString(union.getString(member).toString());
          case JSON ->
              json.writeRawValue(oneValue(union.getRow(member, 1).getString(0).toString()));
        }
      }
    }
  }

  /** Refuses text such as {@code 1, "id": 2}, which would add to the message around it. */
  private static String oneValue(String text) {
    return JsonDocuments.readObject(
        ("{\"\":" + text + "}").getBytes(UTF_8),
        parser -> {
          parser.nextToken();
          parser.nextToken();
          String value = JsonDocuments.copy(parser);
          if (parser.nextToken() != JsonToken.END_OBJECT) {
            throw new UserException(UserException.quote(text) + " is not one JSON value");
          }
          return value;
        });
  }

  private interface Printing {
    void to(JsonGenerator json) throws IOException;
  }

  private static byte[] print(Printing printing) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = JSON.createGenerator(bytes)) {
      printing.to(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }
}
