package dev.tenon.jobs.kafka.format;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.options.TopicTarget;
import dev.tenon.jobs.pipeline.LiveSettings.SchemaRegistry;
import dev.tenon.jobs.pipeline.RecordFormat;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.avro.AvroRowWriter;
import dev.tenon.schemas.avro.AvroSchemas;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Turns a table's rows into the keys and values of one topic. One thread uses an instance at a
 * time.
 *
 * <p>The bytes of a key must never change from one version to the next: compaction would keep the
 * row under both.
 */
public final class RecordEncoder implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String topic;
  private final TableSchema table;
  private final @Nullable Schema schema;
  private @Nullable SchemaRegistry unasked;
  private byte[] keyHeader = {};
  private byte[] valueHeader = {};
  private transient @Nullable Parts parts;

  private record Parts(Function<RowData, byte[]> keys, Function<RowData, byte[]> values) {}

  RecordEncoder(TopicTarget output, TableSchema table, @Nullable SchemaRegistry registry) {
    this.topic = output.topic();
    this.table = table;
    if (output.format() == RecordFormat.JSON) {
      schema = null;
    } else {
      schema =
          output.avroSchema() == null
              ? AvroSchemas.of(table)
              : AvroSchemas.parse(output.avroSchema());
    }
    this.unasked = output.format() == RecordFormat.CONFLUENT_AVRO ? registry : null;
    this.parts = open();
  }

  /**
   * Registers the topic's schemas now, if its format has a registry, so that a refusal reaches the
   * user before a job starts. Otherwise the first row does it.
   */
  public void prepare() {
    try {
      register();
    } catch (IOException e) {
      throw new UserException(String.valueOf(e.getMessage()), e);
    }
  }

  public boolean hasRegistry() {
    return unasked != null || valueHeader.length > 0;
  }

  /** What the bytes depend on beside the format and the rows: schemas, and once known their ids. */
  public Map<String, String> identity() {
    Map<String, String> aspects = new LinkedHashMap<>();
    if (schema != null) {
      aspects.put(
          "schema",
          fields(schema).map(field -> field.name() + " " + field.schema()).toList().toString());
      if (!table.key().isEmpty()) {
        aspects.put(
            "key schema",
            fields(AvroSchemas.key(schema, table.key()))
                .map(Schema.Field::schema)
                .toList()
                .toString());
      }
    }
    Map.of("key schema id", keyHeader, "schema id", valueHeader)
        .forEach(
            (aspect, header) -> {
              if (header.length > 0) {
                aspects.put(aspect, Integer.toString(ByteBuffer.wrap(header).getInt(1)));
              }
            });
    return aspects;
  }

  private static Stream<Schema.Field> fields(Schema record) {
    return record.getFields().stream();
  }

  /** A row's record key, or null if the table is a log. Only the key columns are read. */
  public byte @Nullable [] key(RowData row) throws IOException {
    return table.key().isEmpty() ? null : parts().keys().apply(row);
  }

  /**
   * A row's record value.
   *
   * @throws UserException if the row does not fit the output's schema
   * @throws IOException if the schema registry fails, which says nothing about the row
   */
  public byte[] value(RowData row) throws IOException {
    return parts().values().apply(row);
  }

  private Parts parts() throws IOException {
    register();
    if (parts == null) {
      parts = open();
    }
    return parts;
  }

  private void register() throws IOException {
    if (unasked != null) {
      RegistryClient registry = new RegistryClient(unasked);
      Schema record = requireNonNull(schema);
      if (!table.key().isEmpty()) {
        keyHeader =
            ConfluentRecords.header(
                registry.register(topic + "-key", AvroSchemas.key(record, table.key())));
      }
      valueHeader = ConfluentRecords.header(registry.register(topic + "-value", record));
      unasked = null;
    }
  }

  private Parts open() {
    int[] key = table.keyPositions();
    if (schema == null) {
      return new Parts(
          new JsonRecordWriter(table, key)::bytes,
          new JsonRecordWriter(table, IntStream.range(0, table.width()).toArray())::bytes);
    }
    AvroRowWriter values = new AvroRowWriter(table, schema);
    AvroRowWriter keys = new AvroRowWriter(table, key, AvroSchemas.key(schema, table.key()));
    return new Parts(
        row -> after(keyHeader, keys.bytes(row)), row -> after(valueHeader, values.bytes(row)));
  }

  private static byte[] after(byte[] header, byte[] record) {
    return header.length == 0
        ? record
        : ByteBuffer.allocate(header.length + record.length).put(header).put(record).array();
  }
}
