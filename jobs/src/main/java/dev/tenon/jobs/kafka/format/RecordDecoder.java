package dev.tenon.jobs.kafka.format;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.pipeline.KafkaTable;
import dev.tenon.jobs.pipeline.LiveSettings.SchemaRegistry;
import dev.tenon.jobs.pipeline.RecordFormat;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.UpsertRule;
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
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.avro.Schema;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Turns the records of one topic into changes to its table. One thread uses an instance at a time.
 */
public final class RecordDecoder implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final Pattern BASE64 = Pattern.compile("\"([A-Za-z0-9+/=]{4})+\" does not fit");

  private final KafkaTable source;
  private final TableSchema table;
  private final @Nullable SchemaRegistry registry;
  private final @Nullable UpsertRule completion;
  private transient @Nullable Parts opened;

  private record Parts(
      RecordReader format,
      RecordKeys keys,
      RowWriter rows,
      UnaryOperator<byte @Nullable []> keyEnvelopes,
      UnaryOperator<byte @Nullable []> valueEnvelopes) {}

  RecordDecoder(KafkaTable source, TableSchema table, @Nullable SchemaRegistry registry) {
    this.source = source;
    this.table = table;
    this.registry = registry;
    this.completion =
        source.format() == RecordFormat.DEBEZIUM_JSON
            ? UnavailableValues.of(table).orElse(null)
            : null;
    this.opened = open();
  }

  /**
   * Passes on the changes that a record stands for: one, none for a delete that can have no row, or
   * two if a Debezium update moves a row to another key. They do not say where they were read.
   *
   * @throws UserException if the record is bad; nothing has been passed on then
   * @throws IOException if the schema registry fails, which says nothing about the record
   */
  public void decode(byte @Nullable [] key, byte @Nullable [] value, Consumer<Change> changes)
      throws IOException {
    if (value != null && value.length > Limits.ROW_BYTES) {
      throw new UserException(
          "the record is larger than the limit of " + (Limits.ROW_BYTES >> 20) + " MiB");
    }
    Parts parts = parts();
    byte[] plainKey = table.key().isEmpty() ? null : parts.keyEnvelopes().apply(key);
    byte[] plain = parts.valueEnvelopes().apply(value);
    if (plain == null) {
      if (!parts.keys().isUnsettled(plainKey)) {
        changes.accept(delete(parts, plainKey));
      }
    } else if (source.format() == RecordFormat.DEBEZIUM_JSON) {
      follow(parts, plainKey, DebeziumEvent.read(plain)).forEach(changes);
    } else {
      @Nullable Object[] row = parts.format().value(plain);
      if (!table.key().isEmpty()) {
        parts.keys().completePut(plainKey, row);
      }
      changes.accept(put(parts, row));
    }
  }

  byte @Nullable [] unwrapped(byte[] value) {
    return parts().valueEnvelopes().apply(value);
  }

  /** What completes a put from its key's row, if the format leaves values out. */
  public Optional<UpsertRule> completion() {
    return Optional.ofNullable(completion);
  }

  public KeyForm keyForm() {
    return parts().keys().form();
  }

  /** Goes on as after {@link #keyForm}, for a delete that comes before the next row. */
  public void expect(KeyForm known) {
    parts().keys().expect(known);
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
      Change put = put(parts, after(parts, event));
      if (completion != null) {
        completion.apply(null, put.row());
      }
      return List.of(put);
    }
    @Nullable Object[] old =
        event.before() == null ? new Object[0] : parts.format().key(event.before());
    boolean knowsOld = Arrays.stream(old).anyMatch(Objects::nonNull);
    if (event.after() == null) {
      return List.of(knowsOld ? delete(parts, old) : delete(parts, key));
    }
    @Nullable Object[] row = after(parts, event);
    @Nullable Object[] now = parts.keys().of(row);
    parts.keys().fill(now, row);
    return knowsOld && !Arrays.equals(delete(parts, old).row(), delete(parts, now).row())
        ? List.of(delete(parts, old), put(parts, row))
        : List.of(put(parts, row));
  }

  /** Debezium's decimals are base64 by default, and only Kafka Connect's schema has their scale. */
  private static @Nullable Object[] after(Parts parts, DebeziumEvent event) throws IOException {
    try {
      return parts.format().value(requireNonNull(event.after()));
    } catch (UserException e) {
      throw e.getMessage().contains("the type DECIMAL") && BASE64.matcher(e.getMessage()).find()
          ? e.hint(
              "without the converter's schemas, the connector needs decimal.handling.mode=string")
          : e;
    }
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
                  new RegistryClient(requireNonNull(registry)),
                  source.topic(),
                  readerSchema(),
                  table);
        };
    RowType row = table.storedType();
    RowType key = TableSchema.of(table.label(), RecordKeys.columns(table)).storedType();
    RowType value = source.format() == RecordFormat.DEBEZIUM_JSON ? DebeziumEvent.type(row) : row;
    boolean json = format instanceof JsonRecords;
    return new Parts(
        format,
        new RecordKeys(format, table, source.zone()),
        new RowWriter(table),
        json ? new ConnectJson(key)::unwrap : UnaryOperator.identity(),
        json ? new ConnectJson(value)::unwrap : UnaryOperator.identity());
  }

  private Schema readerSchema() {
    return source.columns().isEmpty() && source.avroSchema() != null
        ? AvroSchemas.asRecord(AvroSchemas.parse(source.avroSchema()), "value")
        : AvroSchemas.of(table);
  }
}
