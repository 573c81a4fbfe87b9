package dev.tenon.jobs.kafka.format;

import static java.util.Objects.requireNonNull;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.avro.AvroRowReader;
import dev.tenon.schemas.avro.AvroSchemas;
import dev.tenon.schemas.values.RowTarget;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads Avro records that start with a zero byte and the id of their schema in a registry. */
final class ConfluentRecords implements RecordReader {
  private static final int HEADER = 5;

  private final RegistryClient registry;
  private final Resolved values;
  private final Resolved keys;

  ConfluentRecords(RegistryClient registry, String topic, Schema reader, TableSchema table) {
    this.registry = registry;
    values = new Resolved(topic + "-value", reader, table.columns());
    keys =
        new Resolved(
            topic + "-key", AvroSchemas.key(reader, table.key()), RecordKeys.columns(table));
  }

  /** The bytes that go before a record of the schema with this id. */
  static byte[] header(int id) {
    return ByteBuffer.allocate(HEADER).put((byte) 0).putInt(id).array();
  }

  @Override
  public void value(byte[] bytes, RowTarget row) throws IOException {
    values.read(bytes, row);
  }

  @Override
  public void key(byte[] bytes, RowTarget row) throws IOException {
    keys.read(bytes, row);
  }

  /** The writers' schemas seen so far, each resolved against one reader's. */
  private final class Resolved {
    private final Map<Integer, AvroRowReader> readers = new HashMap<>();
    private final String subject;
    private final Schema reader;
    private final List<Column> columns;
    private @Nullable AvroRowReader last;
    private int lastId;

    Resolved(String subject, Schema reader, List<Column> columns) {
      this.subject = subject;
      this.reader = reader;
      this.columns = columns;
    }

    void read(byte[] bytes, RowTarget row) throws IOException {
      if (bytes.length < HEADER || bytes[0] != 0) {
        throw new UserException(
            "not confluent-avro, which starts with a zero byte and a schema's id");
      }
      int id = ByteBuffer.wrap(bytes).getInt(1);
      if (last == null || id != lastId) {
        if (!readers.containsKey(id)) {
          readers.put(id, resolve(id));
        }
        last = requireNonNull(readers.get(id));
        lastId = id;
      }
      last.read(bytes, HEADER, row);
    }

    private AvroRowReader resolve(int id) throws IOException {
      Schema writer = registry.schema(subject, id);
      try {
        if (writer.getType() != Schema.Type.RECORD && columns.size() != 1) {
          throw new UserException("it is not a record");
        }
        return new AvroRowReader(
            AvroSchemas.asRecord(writer, columns.get(0).name()), reader, columns);
      } catch (UserException e) {
        throw new UserException(
            "cannot read schema " + id + " of the registry: " + e.getMessage(), e);
      }
    }
  }
}
