package dev.tenon.jobs.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.jobs.pipeline.RecordFormat;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.json.JsonDocuments;
import dev.tenon.schemas.values.JsonPrinter;
import dev.tenon.schemas.values.ValuePrinter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/** Makes of a table's rejected records lines of JSON that can be corrected and fed to it again. */
public final class RejectedRows {
  private final KafkaTable table;
  private final TableSchema schema;
  private final RecordDecoder decoder;
  private final boolean json;

  public RejectedRows(String name, KafkaTable table, LiveSettings settings) {
    this.table = table;
    this.schema = RecordFormats.schema(name, table);
    this.decoder = RecordFormats.decoder(table, schema, settings.schemaRegistry());
    this.json = table.format() == RecordFormat.JSON || table.format() == RecordFormat.DEBEZIUM_JSON;
  }

  /** The row as far as it can be told, or the text as it came. Empty for bytes that say nothing. */
  public Optional<String> line(byte @Nullable [] key, byte[] value) throws IOException {
    try {
      List<Change> changes = new ArrayList<>();
      decoder.decode(key, value, changes::add);
      Change last = changes.get(changes.size() - 1);
      byte[] row = new JsonPrinter(schema).bytes(Rows.wrap(last.row(), schema.width()));
      return Optional.of(new String(row, UTF_8)).filter(any -> last.kind() == Change.Kind.PUT);
    } catch (UserException unreadable) {
      return asWritten(key, value);
    }
  }

  private Optional<String> asWritten(byte @Nullable [] key, byte[] value) {
    try {
      Map<String, String> members = members(value);
      if (key != null && json) {
        keyMembers(key).forEach(members::putIfAbsent);
      }
      schema
          .columns()
          .forEach(
              column ->
                  members.computeIfPresent(column.name(), (name, text) -> spelt(text, column)));
      return Optional.of(
          members.entrySet().stream()
              .map(member -> quoted(member.getKey()) + ":" + member.getValue())
              .collect(Collectors.joining(",", "{", "}")));
    } catch (UserException notAnObject) {
      return json ? Optional.of(new String(value, UTF_8).replaceAll("\\R", " ")) : Optional.empty();
    }
  }

  /** The row's own, without the envelopes of Kafka Connect and Debezium. */
  private Map<String, String> members(byte[] value) {
    boolean debezium = table.format() == RecordFormat.DEBEZIUM_JSON;
    byte[] plain = decoder.unwrapped(value);
    Map<String, String> members = JsonDocuments.members(plain == null ? value : plain);
    String after = members.getOrDefault("after", "");
    return debezium && after.startsWith("{")
        ? JsonDocuments.members(after.getBytes(UTF_8))
        : members;
  }

  private Map<String, String> keyMembers(byte[] key) {
    try {
      Map<String, String> members = JsonDocuments.members(key);
      members.keySet().retainAll(schema.key());
      return members;
    } catch (UserException bare) {
      return schema.key().size() == 1
          ? Map.of(schema.key().get(0), quoted(new String(key, UTF_8)))
          : Map.of();
    }
  }

  /** A topic's time may be a count, which a file's is not. */
  private String spelt(String text, Column column) {
    try {
      Object time =
          column.type().is(LogicalTypeFamily.DATETIME)
              ? JsonDocuments.readValue(text, column.type(), table.zone())
              : null;
      return time == null ? text : quoted(ValuePrinter.print(time, column.type()));
    } catch (UserException atFault) {
      return text;
    }
  }

  private static String quoted(String text) {
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }
}
