package dev.tenon.jobs.kafka.format;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.pipeline.LiveSettings.SchemaRegistry;
import dev.tenon.jobs.pipeline.RecordFormat;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.UpsertRule;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.avro.AvroSchemas;
import java.io.IOException;
import java.io.Serializable;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.flink.table.data.binary.BinaryRowData;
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
      DecodedRow row,
      DecodedRow deleted,
      int[] notNull,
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
   * What a record does to its table: nothing if it deletes what can have no row, and both if a
   * Debezium update moves a row to another key. The rows hold until the next record is read.
   *
   * @param deleted has only its key columns
   */
  public record RecordRows(@Nullable BinaryRowData deleted, @Nullable BinaryRowData put) {}

  /** As {@link #read}, but passes on changes, which do not say where they were read. */
  public void decode(byte @Nullable [] key, byte @Nullable [] value, Consumer<Change> changes)
      throws IOException {
    RecordRows rows = read(key, value);
    if (rows.deleted != null) {
      changes.accept(Change.delete(Rows.bytes(rows.deleted)));
    }
    if (rows.put != null) {
      changes.accept(Change.put(Rows.bytes(rows.put)));
    }
  }

  /**
   * Reads one record.
   *
   * @throws UserException if the record is bad
   * @throws IOException if the schema registry fails, which says nothing about the record
   */
  public RecordRows read(byte @Nullable [] key, byte @Nullable [] value) throws IOException {
    if (value != null && value.length > Limits.ROW_BYTES) {
      throw new UserException(
          "the record is larger than the limit of " + (Limits.ROW_BYTES >> 20) + " MiB");
    }
    Parts parts = parts();
    byte[] plainKey = table.key().isEmpty() ? null : parts.keyEnvelopes().apply(key);
    byte[] plain = parts.valueEnvelopes().apply(value);
    if (plain == null) {
      return new RecordRows(
          parts.keys().isUnsettled(plainKey) ? null : delete(parts, plainKey), null);
    }
    if (source.format() == RecordFormat.DEBEZIUM_JSON) {
      return follow(parts, plainKey, DebeziumEvent.read(plain));
    }
    parts.format().value(plain, parts.row());
    if (!table.key().isEmpty()) {
      parts.keys().completePut(plainKey, parts.row());
    }
    return new RecordRows(null, put(parts));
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

  private RecordRows follow(Parts parts, byte @Nullable [] key, DebeziumEvent event)
      throws IOException {
    if (table.key().isEmpty()) {
      if (!event.inserts()) {
        throw new UserException("the event updates or deletes a row, and the table has no key");
      }
      readAfter(parts, event);
      BinaryRowData put = put(parts);
      if (completion != null) {
        completion.apply(null, Rows.bytes(put));
      }
      return new RecordRows(null, put);
    }
    DecodedRow deleted = parts.deleted();
    deleted.clear();
    BinaryRowData old =
        event.before() != null && parts.keys().completeFromRow(event.before(), deleted)
            ? deleted.finish().copy()
            : null;
    if (event.after() == null) {
      return new RecordRows(old != null ? old : delete(parts, key), null);
    }
    readAfter(parts, event);
    parts.keys().completeFromRow(parts.row(), parts.row());
    deleted.clear();
    parts.keys().completeFromRow(parts.row(), deleted);
    return new RecordRows(deleted.finish().equals(old) ? null : old, put(parts));
  }

  /** Debezium's decimals are base64 by default, and only Kafka Connect's schema has their scale. */
  private static void readAfter(Parts parts, DebeziumEvent event) throws IOException {
    try {
      parts.format().value(requireNonNull(event.after()), parts.row());
    } catch (UserException e) {
      throw e.getMessage().contains("the type DECIMAL") && BASE64.matcher(e.getMessage()).find()
          ? e.hint(
              "without the converter's schemas, the connector needs decimal.handling.mode=string")
          : e;
    }
  }

  private BinaryRowData put(Parts parts) {
    for (int i : parts.notNull()) {
      if (parts.row().isNull(i)) {
        throw table
            .column(i)
            .blame(new UserException("the value is null or missing, and the type is NOT NULL"));
      }
    }
    return parts.row().finish();
  }

  private BinaryRowData delete(Parts parts, byte @Nullable [] key) throws IOException {
    if (table.key().isEmpty()) {
      throw new UserException("the record has no value, and a table without a key has no deletes");
    }
    parts.deleted().clear();
    parts.keys().complete(key, parts.deleted());
    return parts.deleted().finish();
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
        new DecodedRow(table),
        new DecodedRow(table),
        IntStream.range(0, table.width())
            .filter(i -> !table.column(i).type().isNullable())
            .toArray(),
        json ? new ConnectJson(key)::unwrap : UnaryOperator.identity(),
        json ? new ConnectJson(value)::unwrap : UnaryOperator.identity());
  }

  private Schema readerSchema() {
    return source.columns().isEmpty() && source.avroSchema() != null
        ? AvroSchemas.asRecord(AvroSchemas.parse(source.avroSchema()), "value")
        : AvroSchemas.of(table);
  }
}
