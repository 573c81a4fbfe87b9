package dev.tenon.jobs.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.operators.live.UpsertRule;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.json.JsonDocuments;
import dev.tenon.schemas.values.ValuePrinter;
import dev.tenon.schemas.values.ValueReader;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Debezium sends a placeholder for a large value that an update has left as it was. This puts the
 * value of the key's current row in its place.
 */
final class UnavailableValues implements UpsertRule {
  private static final long serialVersionUID = 1L;
  private static final String TEXT = "__debezium_unavailable_value";

  /** A column, and the placeholders that it can hold, as it prints them. */
  private record Slot(int field, ValueReader reader, Set<String> placeholders)
      implements Serializable {}

  private final TableSchema schema;
  private final List<Slot> slots;

  private UnavailableValues(TableSchema schema, List<Slot> slots) {
    this.schema = schema;
    this.slots = slots;
  }

  /** Empty if no column could hold a placeholder. */
  static Optional<UpsertRule> of(TableSchema schema) {
    List<Slot> slots = new ArrayList<>();
    for (int field = 0; field < schema.width(); field++) {
      Set<String> placeholders = placeholders(schema.column(field).type());
      if (!placeholders.isEmpty() && !schema.key().contains(schema.column(field).name())) {
        slots.add(new Slot(field, new ValueReader(schema, field), placeholders));
      }
    }
    return slots.isEmpty() ? Optional.empty() : Optional.of(new UnavailableValues(schema, slots));
  }

  /** Its forms for text, bytes, a map, and arrays of text, bytes, UUIDs and numbers. */
  private static Set<String> placeholders(LogicalType type) {
    byte[] bytes = TEXT.getBytes(UTF_8);
    String text = '"' + TEXT + '"';
    String binary = '"' + Base64.getEncoder().encodeToString(bytes) + '"';
    Set<String> printed = new HashSet<>();
    for (String json :
        List.of(
            text,
            binary,
            "{" + text + ":" + text + "}",
            "[" + text + "]",
            "[" + binary + "]",
            "[\"" + UUID.nameUUIDFromBytes(bytes) + "\"]",
            Arrays.toString(bytes))) {
      try {
        Optional.ofNullable(JsonDocuments.readValue(json, type, null))
            .ifPresent(value -> printed.add(ValuePrinter.print(value, type)));
      } catch (UserException otherType) {
        // This form is for columns of another type.
      }
    }
    return printed;
  }

  @Override
  public byte[] apply(byte @Nullable [] current, byte[] row) {
    BinaryRowData fields = Rows.wrap(row, schema.width());
    Set<Integer> unavailable = new HashSet<>();
    for (Slot slot : slots) {
      if (slot.placeholders.contains(slot.reader.text(fields))) {
        if (current == null) {
          throw schema
              .column(slot.field)
              .blame(
                  new UserException(
                      "Debezium has left the value out, and no earlier row of the key has it"));
        }
        unavailable.add(slot.field);
      }
    }
    if (current == null || unavailable.isEmpty()) {
      return row;
    }
    BinaryRowData earlier = Rows.wrap(current, schema.width());
    RowWriter whole = new RowWriter(schema);
    whole.start();
    for (int field = 0; field < schema.width(); field++) {
      whole.copy(field, unavailable.contains(field) ? earlier : fields, field);
    }
    return whole.toBytes();
  }
}
