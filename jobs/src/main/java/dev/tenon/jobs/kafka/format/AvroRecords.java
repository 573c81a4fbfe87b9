package dev.tenon.jobs.kafka.format;

import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.avro.AvroRowReader;
import dev.tenon.schemas.avro.AvroSchemas;
import dev.tenon.schemas.values.RowTarget;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;

/** Reads Avro records of a known schema, plain or in the single-object encoding. */
final class AvroRecords implements RecordReader {
  /** Two marker bytes, then the fingerprint of the writer's schema. */
  private static final int HEADER = 10;

  private final AvroRowReader values;
  private final AvroRowReader keys;
  private final long fingerprint;

  AvroRecords(Schema writer, Schema reader, TableSchema table) {
    Schema record = AvroSchemas.asRecord(writer, "value");
    values = new AvroRowReader(record, reader, table.columns());
    keys =
        new AvroRowReader(
            AvroSchemas.key(record, table.key()),
            AvroSchemas.key(reader, table.key()),
            RecordKeys.columns(table));
    fingerprint = SchemaNormalization.parsingFingerprint64(writer);
  }

  @Override
  public void value(byte[] bytes, RowTarget row) {
    if (!hasHeader(bytes)) {
      values.read(bytes, 0, row);
      return;
    }
    long written = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getLong(2);
    if (written == fingerprint) {
      values.read(bytes, HEADER, row);
      return;
    }
    try {
      // A plain record starts with the marker too, if its first number is -98.
      values.read(bytes, 0, row);
    } catch (UserException e) {
      throw new UserException(
          "the record was written with another Avro schema, whose fingerprint is %016x"
              .formatted(written),
          e);
    }
  }

  /** Nothing says what a key's own schema is called, so its fingerprint cannot be checked. */
  @Override
  public void key(byte[] bytes, RowTarget row) {
    try {
      keys.read(bytes, 0, row);
    } catch (UserException e) {
      if (!hasHeader(bytes)) {
        throw e;
      }
      keys.read(bytes, HEADER, row);
    }
  }

  /** The one byte of "2" is also Avro for 25. */
  @Override
  public boolean keysResembleText() {
    return true;
  }

  private static boolean hasHeader(byte[] bytes) {
    return bytes.length >= HEADER && bytes[0] == (byte) 0xc3 && bytes[1] == 1;
  }
}
