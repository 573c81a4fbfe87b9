package dev.tenon.jobs.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.kafka.options.TopicTarget;
import dev.tenon.jobs.pipeline.LiveSettings.SchemaRegistry;
import dev.tenon.jobs.pipeline.RecordFormat;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.JsonPrinter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.util.InstantiationUtil;

/** A table's decoder, as a task would get it. In all text here, ' stands for ". */
record Topic(TableSchema schema, RecordDecoder decoder) {
  /** The shape is an Avro schema, or else columns in SQL. */
  static Topic of(RecordFormat format, String shape, List<String> key, SchemaRegistry registry)
      throws Exception {
    boolean avro = shape.startsWith("{");
    List<Column> columns =
        avro
            ? List.of()
            : TableSchema.of(
                    "t",
                    (RowType)
                        LogicalTypeParser.parse("ROW<" + shape + ">", Topic.class.getClassLoader()))
                .columns();
    KafkaTable table =
        new KafkaTable(
            "t",
            format,
            avro ? json(shape) : null,
            columns,
            key,
            null,
            Duration.ZERO,
            null,
            null,
            SourceFilter.NONE,
            null);
    TableSchema schema = RecordFormats.schema("t", table);
    return new Topic(
        schema, InstantiationUtil.clone(RecordFormats.decoder(table, schema, registry)));
  }

  static String json(String text) {
    return text.replace('\'', '"');
  }

  static byte[] bytes(String text) {
    return text == null ? null : json(text).getBytes(UTF_8);
  }

  /** A datum as Avro's own writer encodes it, after a header. */
  static byte[] avro(byte[] header, String schemaText, String datum) throws IOException {
    Schema schema = new Schema.Parser().parse(json(schemaText));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.write(header);
    new GenericDatumWriter<>(schema)
        .write(
            new GenericDatumReader<>(schema)
                .read(null, DecoderFactory.get().jsonDecoder(schema, json(datum))),
            EncoderFactory.get().directBinaryEncoder(bytes, null));
    return bytes.toByteArray();
  }

  List<String> read(String key, String value) throws IOException {
    return decode(bytes(key), bytes(value));
  }

  List<String> decode(byte[] key, byte[] value) throws IOException {
    List<String> changes = new ArrayList<>();
    decoder.decode(
        key,
        value,
        change -> {
          byte[] row = new JsonPrinter(schema).bytes(Rows.wrap(change.row(), schema.width()));
          changes.add(change.kind() + " " + new String(row, UTF_8).replace('"', '\''));
        });
    return changes;
  }

  RecordEncoder encoder(String topic, RecordFormat format, SchemaRegistry registry)
      throws Exception {
    return InstantiationUtil.clone(
        RecordFormats.encoder(new TopicTarget("t", "", topic, format, null), schema, registry));
  }
}
