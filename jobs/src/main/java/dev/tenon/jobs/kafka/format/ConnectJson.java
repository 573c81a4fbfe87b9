package dev.tenon.jobs.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tenon.schemas.EpochUnit;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.json.JsonDocuments;
import dev.tenon.schemas.values.JsonPrinter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Takes off the envelope of {@code schema} and {@code payload} in which Kafka Connect writes JSON.
 * Only that schema gives a decimal's scale and a time's unit, so those values are rewritten as
 * plain JSON has them.
 */
final class ConnectJson {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final byte[] SCHEMA = "\"schema\"".getBytes(UTF_8);
  private static final byte[] PAYLOAD = "\"payload\"".getBytes(UTF_8);
  private static final int SCHEMAS_KEPT = 100;
  private static final int LARGEST_SCALE = 1000;
  private static final Map<String, EpochUnit> TIMESTAMPS =
      Map.of(
          "org.apache.kafka.connect.data.Timestamp", EpochUnit.MILLIS,
          "io.debezium.time.Timestamp", EpochUnit.MILLIS,
          "io.debezium.time.MicroTimestamp", EpochUnit.MICROS,
          "io.debezium.time.NanoTimestamp", EpochUnit.NANOS);
  private static final Map<String, EpochUnit> TIMES_OF_DAY =
      Map.of(
          "io.debezium.time.MicroTime", EpochUnit.MICROS,
          "io.debezium.time.NanoTime", EpochUnit.NANOS);
  private static final List<String> DATES =
      List.of("org.apache.kafka.connect.data.Date", "io.debezium.time.Date");

  private final RowType type;
  private final Map<String, JsonNode> schemas = new HashMap<>();

  /** Takes the type as which a payload will be read. */
  ConnectJson(RowType type) {
    this.type = type;
  }

  /** The payload, or the same bytes if they are no envelope. Null for a payload of null. */
  byte @Nullable [] unwrap(byte @Nullable [] json) {
    if (json == null || !startsLikeEnvelope(json)) {
      return json;
    }
    Map<String, String> members = JsonDocuments.members(json);
    String schemaText = members.getOrDefault("schema", "");
    String payload = members.get("payload");
    if (payload == null
        || members.size() != 2
        || !(schemaText.startsWith("{") || schemaText.equals("null"))) {
      return json;
    }
    JsonNode schema = schema(schemaText);
    // A table may declare the envelope's own members as its columns.
    if (type.getFieldIndex("payload") >= 0 && field(schema, "payload").isMissingNode()) {
      return json;
    }
    if (payload.equals("null")) {
      return null;
    }
    boolean bare = !payload.startsWith("{") && type.getFieldCount() == 1;
    return JsonDocuments.readObject(
        ("{\"\":" + payload + "}").getBytes(UTF_8),
        parser -> {
          parser.nextToken();
          parser.nextToken();
          ByteArrayOutputStream plain = new ByteArrayOutputStream();
          try (JsonGenerator out = JSON.createGenerator(plain)) {
            if (bare) {
              out.writeStartObject();
              out.writeFieldName(type.getFieldNames().get(0));
            }
            rewrite(parser, schema, bare ? type.getTypeAt(0) : type, out);
          }
          parser.nextToken();
          return plain.toByteArray();
        });
  }

  /** Spares all other records a second parse. */
  private static boolean startsLikeEnvelope(byte[] json) {
    int start = 0;
    while (start < json.length && (json[start] == '{' || (json[start] & 0xff) <= ' ')) {
      start++;
    }
    return start > 0 && (hasAt(json, start, SCHEMA) || hasAt(json, start, PAYLOAD));
  }

  private static boolean hasAt(byte[] json, int at, byte[] name) {
    int end = at + name.length;
    return end <= json.length
        && json[at + 1] == name[1]
        && Arrays.equals(json, at, end, name, 0, name.length);
  }

  private JsonNode schema(String text) {
    if (schemas.size() > SCHEMAS_KEPT) {
      schemas.clear();
    }
    return schemas.computeIfAbsent(text, ConnectJson::tree);
  }

  private static JsonNode tree(String json) {
    try {
      return JSON.readTree(json);
    } catch (JsonProcessingException e) {
      throw new UserException("not JSON: " + e.getOriginalMessage(), e);
    }
  }

  private static JsonNode field(JsonNode struct, String name) {
    for (JsonNode field : struct.path("fields")) {
      if (field.path("field").asText().equals(name)) {
        return field;
      }
    }
    return JSON.missingNode();
  }

  /** The type is null for a value that no column takes. */
  private static void rewrite(
      JsonParser in, JsonNode schema, @Nullable LogicalType type, JsonGenerator out)
      throws IOException {
    JsonToken token = in.currentToken();
    String name = schema.path("name").asText();
    if (type == null || type.is(LogicalTypeFamily.BINARY_STRING)) {
      out.writeRawValue(JsonDocuments.copy(in));
    } else if (token == JsonToken.VALUE_STRING
        && name.equals("org.apache.kafka.connect.data.Decimal")) {
      out.writeNumber(decimal(in.getText(), schema.path("parameters").path("scale")));
    } else if (token == JsonToken.START_OBJECT
        && name.equals("io.debezium.data.VariableScaleDecimal")
        && !(type instanceof RowType)) {
      JsonNode number = tree(JsonDocuments.copy(in));
      out.writeNumber(decimal(number.path("value").asText(), number.path("scale")));
    } else if (token == JsonToken.VALUE_NUMBER_INT && type.is(LogicalTypeFamily.DATETIME)) {
      writeTime(in.getLongValue(), name, type, out);
    } else if (token == JsonToken.START_ARRAY && type instanceof ArrayType array) {
      out.writeStartArray();
      while (in.nextToken() != JsonToken.END_ARRAY) {
        rewrite(in, schema.path("items"), array.getElementType(), out);
      }
      out.writeEndArray();
    } else if (token == JsonToken.START_OBJECT) {
      out.writeStartObject();
      for (String member = in.nextFieldName(); member != null; member = in.nextFieldName()) {
        in.nextToken();
        out.writeFieldName(member);
        JsonNode part = schema.has("values") ? schema.path("values") : field(schema, member);
        rewrite(in, part, typeOf(member, type), out);
      }
      out.writeEndObject();
    } else {
      out.writeRawValue(JsonDocuments.copy(in));
    }
  }

  private static @Nullable LogicalType typeOf(String member, LogicalType object) {
    if (object instanceof RowType row) {
      int field = row.getFieldIndex(member);
      return field < 0 ? null : row.getTypeAt(field);
    }
    return object instanceof MapType map ? map.getValueType() : null;
  }

  private static String decimal(String unscaled, JsonNode scale) {
    try {
      int digits = Integer.parseInt(scale.asText());
      BigDecimal number =
          new BigDecimal(new BigInteger(Base64.getDecoder().decode(unscaled)), digits);
      return Math.abs((long) digits) > LARGEST_SCALE ? number.toString() : number.toPlainString();
    } catch (IllegalArgumentException e) {
      throw new UserException(
          UserException.quote(unscaled) + " is not a decimal in base64 with a scale", e);
    }
  }

  private static void writeTime(long count, String name, LogicalType type, JsonGenerator out)
      throws IOException {
    if (type.is(LogicalTypeFamily.TIMESTAMP) && TIMESTAMPS.containsKey(name)) {
      JsonPrinter.write(TIMESTAMPS.get(name).time(count), type, out);
    } else if (type.is(LogicalTypeFamily.TIMESTAMP)
        && DATES.contains(name)
        && EpochUnit.isDay(count)) {
      JsonPrinter.write(EpochUnit.SECONDS.time(count * 86_400), type, out);
    } else if (type.is(LogicalTypeFamily.TIME) && TIMES_OF_DAY.containsKey(name)) {
      out.writeNumber(EpochUnit.MILLIS.count(TIMES_OF_DAY.get(name).time(count)));
    } else {
      out.writeNumber(count);
    }
  }
}
