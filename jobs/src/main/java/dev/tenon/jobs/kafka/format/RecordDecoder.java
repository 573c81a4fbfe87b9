package dev.tenon.jobs.kafka.format;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.pipeline.KafkaTable;
import dev.tenon.jobs.pipeline.LiveSettings.SchemaRegistry;
import dev.tenon.jobs.pipeline.RecordFormat;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.avro.AvroSchemas;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Turns the records of one topic into changes to its table. One thread uses an instance at a time.
 */
public final class RecordDecoder implements Serializable {
  private static final long serialVersionUID = 1L;

  private final KafkaTable source;
  private final TableSchema table;
  private final @Nullable SchemaRegistry registry;
  private transient @Nullable Parts opened;

  private record Parts(RecordReader format, RecordKeys keys, RowWriter rows) {}

  RecordDecoder(KafkaTable source, TableSchema table, @Nullable SchemaRegistry registry) {
    this.source = source;
    this.table = table;
    this.registry = registry;
    this.opened = open();
  }

  /**
   * Passes on the changes that a record stands for: one, or two if a Debezium update moves a row to
   * another key. They do not say where they were read.
   *
   * @throws UserException if the record is bad; nothing has been passed on then
   * @throws IOException if the schema registry fails, which says nothing about the record
   */
  public void decode(byte @Nullable [] key, byte @Nullable [] value, Consumer<Change> changes)
      throws IOException {
    Parts parts = parts();
    boolean debezium = source.format() == RecordFormat.DEBEZIUM_JSON;
    if (value == null) {
      changes.accept(delete(parts, debezium ? unwrapped(key) : key));
    } else if (value.length > Limits.ROW_BYTES) {
      throw new UserException(
          "the record is larger than the limit of " + (Limits.ROW_BYTES >> 20) + " MiB");
    } else if (debezium) {
      follow(parts, key, DebeziumEvent.read(value)).forEach(changes);
    } else {
      @Nullable Object[] row = parts.format().value(value);
      if (!table.key().isEmpty()) {
        parts.keys().complete(key, row);
      }
      changes.accept(put(parts, row));
    }
  }

  /** Whether the last key that could have been Avro or bare text was text. */
  public boolean hasTextKeys() {
    return parts().keys().triesTextFirst();
  }

  /** Goes on as after {@link #hasTextKeys}, for a delete that comes before the next row. */
  public void expectTextKeys() {
    parts().keys().tryTextFirst();
  }

  private Parts parts() {
    if (opened == null) {
      opened = open();
    }
    return opened;
  }

  private List<Change> follow(Parts parts, byte @Nullable [] key, DebeziumEvent event)
      throws IOException {
    if (table.key().isEmpty()) {
      if (!event.inserts()) {
        throw new UserException("the event updates or deletes a row, and the table has no key");
      }
      return List.of(put(parts, parts.format().value(requireNonNull(event.after()))));
    }
    @Nullable Object[] old =
        event.before() == null ? new Object[0] : parts.format().key(event.before());
    boolean knowsOld = Arrays.stream(old).anyMatch(Objects::nonNull);
    if (event.after() == null) {
      return List.of(knowsOld ? delete(parts, old) : delete(parts, unwrapped(key)));
    }
    @Nullable Object[] row = parts.format().value(event.after());
    @Nullable Object[] now = parts.keys().of(row);
    parts.keys().fill(now, row);
    return knowsOld && !Arrays.equals(delete(parts, old).row(), delete(parts, now).row())
        ? List.of(delete(parts, old), put(parts, row))
        : List.of(put(parts, row));
  }

  private static byte @Nullable [] unwrapped(byte @Nullable [] key) {
    return key != null && key.length > 0 && key[0] == '{' ? DebeziumEvent.payload(key) : key;
  }

  private Change put(Parts parts, @Nullable Object[] row) {
    for (int i = 0; i < row.length; i++) {
      if (row[i] == null && !table.column(i).type().isNullable()) {
        throw table
            .column(i)
            .blame(new UserException("the value is null or missing, and the type is NOT NULL"));
      }
    }
    return Change.put(bytes(parts, row));
  }

  private Change delete(Parts parts, byte @Nullable [] key) throws IOException {
    if (table.key().isEmpty()) {
      throw new UserException("the record has no value, and a table without a key has no deletes");
    }
    @Nullable Object[] row = new Object[table.width()];
    parts.keys().complete(key, row);
    return Change.delete(bytes(parts, row));
  }

  private Change delete(Parts parts, @Nullable Object[] key) {
    @Nullable Object[] row = new Object[table.width()];
    parts.keys().fill(key, row);
    return Change.delete(bytes(parts, row));
  }

  private static byte[] bytes(Parts parts, @Nullable Object[] values) {
    RowWriter row = parts.rows();
    row.start();
    for (int i = 0; i < values.length; i++) {
      row.set(i, values[i]);
    }
    return row.toBytes();
  }

  private Parts open() {
    RecordReader format =
        switch (source.format()) {
          case JSON, DEBEZIUM_JSON -> new JsonRecords(table, source.zone());
          case AVRO ->
              new AvroRecords(
                  source.avroSchema() == null
                      ? readerSchema()
                      : AvroSchemas.parse(source.avroSchema()),
                  readerSchema(),
                  table);
          case CONFLUENT_AVRO ->
              new ConfluentRecords(
                  new RegistryClient(requireNonNull(registry)), readerSchema(), table);
        };
    return new Parts(format, new RecordKeys(format, table, source.zone()), new RowWriter(table));
  }

  private Schema readerSchema() {
    return source.columns().isEmpty() && source.avroSchema() != null
        ? AvroSchemas.asRecord(AvroSchemas.parse(source.avroSchema()), "value")
        : AvroSchemas.of(table);
  }
}
