package dev.tenon.operators.session;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.json.JsonRowReader;
import dev.tenon.schemas.layout.JoinLayout;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.JsonPrinter;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * A table that sessions may join to: how its rows and theirs find each other, and name their
 * columns.
 */
final class JoinableTable implements Serializable {
  private static final long serialVersionUID = 1L;

  /** How one of the table's columns appears in a joined row. */
  enum Naming {
    SHARED,
    PLAIN,
    SUFFIXED
  }

  private final String name;
  private final TableSchema schema;
  private final TableSchema keyValues;
  private final KeyEncoder sessionKey;
  private final KeyEncoder tableKey;

  JoinableTable(String name, TableSchema schema) {
    if (schema.key().isEmpty()) {
      throw new UserException("sessions cannot join to %s: it has no key".formatted(name));
    }
    this.name = name;
    this.schema = schema;
    int[] key = schema.keyPositions();
    this.keyValues =
        TableSchema.of(
            name,
            Arrays.stream(key)
                .mapToObj(schema::column)
                .map(c -> Column.of(c.name(), c.type()))
                .toList());
    List<KeyEncoder> encoders =
        KeyEncoder.matching(
            List.of(keyValues, schema),
            List.of(IntStream.range(0, key.length).toArray(), key),
            null);
    this.sessionKey = encoders.get(0);
    this.tableKey = encoders.get(1);
  }

  TableSchema schema() {
    return schema;
  }

  /** Puts {@code on} in the order of the table's key if it has the key's own names. */
  EquiJoin spec(JoinDefinition join) {
    List<String> key = schema.key();
    if (join.on().size() != key.size()) {
      throw new UserException(
          "\"on\" must name a column for each column of the key of %s, which is %s"
              .formatted(name, String.join(", ", key)));
    }
    return EquiJoin.on(join.on().containsAll(key) ? key : join.on(), key).how(join.how());
  }

  /** The link of one of the table's rows, or null if its key has a null. */
  byte @Nullable [] link(Change change) {
    return link(tableKey, Rows.wrap(change.row(), schema.width()));
  }

  /**
   * The link of a session's row, or null if its key has a null. Refuses a value of the wrong type.
   */
  byte @Nullable [] link(EquiJoin spec, Map<String, String> row) {
    List<Column> columns = new ArrayList<>();
    Map<String, String> key = new LinkedHashMap<>();
    for (String on : spec.leftOn()) {
      Column column = keyValues.column(columns.size()).named(on);
      String json = row.getOrDefault(on, "null");
      // The reader would take 7 for "7", and the row would wait for a match in vain.
      if (column.type().is(LogicalTypeFamily.CHARACTER_STRING)
          && !json.startsWith("\"")
          && !json.equals("null")) {
        throw column.blame(
            new UserException(
                "%s is not text, as the key of %s is".formatted(UserException.quote(json), name)));
      }
      columns.add(column);
      key.put(on, json);
    }
    byte[] json = JsonText.object(key).getBytes(StandardCharsets.UTF_8);
    return link(sessionKey, GenericRowData.of(new JsonRowReader(columns, null).read(json)));
  }

  private byte @Nullable [] link(KeyEncoder encoder, RowData row) {
    KeyBuffer link = new KeyBuffer();
    KeyEncoder.put(Comparison.Domain.TEXT, StringData.fromString(name), link);
    return encoder.encode(row, link) ? link.toBytes() : null;
  }

  /** The ordinal of each column's {@link Naming} beside a session row with these columns. */
  byte[] namings(EquiJoin spec, Collection<String> sessionColumns) {
    TableSchema row =
        TableSchema.of("the row", sessionColumns.stream().map(Column::unread).toList());
    JoinLayout layout = JoinLayout.of(name, row, schema, spec);
    byte[] namings = new byte[schema.width()];
    for (int i = row.width(); i < layout.schema().width(); i++) {
      int column = layout.origins().get(i).right();
      boolean plain = layout.schema().column(i).name().equals(schema.column(column).name());
      namings[column] = (byte) (plain ? Naming.PLAIN : Naming.SUFFIXED).ordinal();
    }
    return namings;
  }

  /** Prints the table's part of joined rows. */
  JsonPrinter printer(byte[] namings) {
    String suffix = EquiJoin.on(schema.key(), schema.key()).suffix();
    List<Column> columns = new ArrayList<>(schema.columns());
    for (int i = 0; i < namings.length; i++) {
      if (namings[i] == Naming.SUFFIXED.ordinal()) {
        columns.set(i, columns.get(i).named(columns.get(i).name() + suffix));
      } else if (namings[i] == Naming.SHARED.ordinal()) {
        columns.set(i, columns.get(i).named("\0" + i)); // not printed, so its name is free
      }
    }
    int[] shown =
        IntStream.range(0, namings.length)
            .filter(i -> namings[i] != Naming.SHARED.ordinal())
            .toArray();
    return new JsonPrinter(TableSchema.of(name, columns), shown);
  }
}
