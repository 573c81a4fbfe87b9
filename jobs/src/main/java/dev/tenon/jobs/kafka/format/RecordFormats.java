package dev.tenon.jobs.kafka.format;

import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.kafka.options.TopicTarget;
import dev.tenon.jobs.pipeline.LiveSettings.SchemaRegistry;
import dev.tenon.jobs.pipeline.RecordFormat;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.avro.AvroSchemas;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the columns of a topic, and makes what reads and writes its records. */
public final class RecordFormats {
  private RecordFormats() {}

  /** A topic's table, with its key and time. A key of one column is never null. */
  public static TableSchema schema(String name, KafkaTable table) {
    List<Column> columns = table.columns();
    if (columns.isEmpty()) {
      if (table.avroSchema() == null) {
        throw new UserException("the table " + name + " does not say what its records hold")
            .hint("give it columns, or an Avro schema file as its schema");
      }
      columns = AvroSchemas.columns(AvroSchemas.parse(table.avroSchema()));
    }
    TableSchema schema = TableSchema.of(name, columns).withKey(table.key());
    int[] key = schema.keyPositions();
    if (key.length == 1) {
      List<Column> keyed = new ArrayList<>(columns);
      keyed.set(
          key[0], Column.of(columns.get(key[0]).name(), columns.get(key[0]).type().copy(false)));
      schema = schema.withColumns(keyed);
    }
    return table.time() == null ? schema : schema.withTime(table.time());
  }

  /**
   * Reads a topic as the table that {@link #schema} gave. Settings that cannot work are refused.
   */
  public static RecordDecoder decoder(
      KafkaTable table, TableSchema schema, @Nullable SchemaRegistry registry) {
    requireRegistry(table.format(), registry);
    return new RecordDecoder(table, schema, registry);
  }

  /** Writes a table to a topic. An Avro schema that its columns do not fit is refused. */
  public static RecordEncoder encoder(
      TopicTarget output, TableSchema schema, @Nullable SchemaRegistry registry) {
    try {
      requireRegistry(output.format(), registry);
      if (output.format() == RecordFormat.DEBEZIUM_JSON) {
        throw new UserException("debezium-json can be read, but not written")
            .hint("write json, avro or confluent-avro");
      }
      return new RecordEncoder(output, schema, registry);
    } catch (UserException e) {
      throw e.at(output.place());
    }
  }

  private static void requireRegistry(RecordFormat format, @Nullable SchemaRegistry registry) {
    if (format == RecordFormat.CONFLUENT_AVRO && registry == null) {
      throw new UserException("confluent-avro needs a schema registry")
          .hint("add schema-registry: URL to the pipeline");
    }
  }
}
