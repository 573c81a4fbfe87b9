package dev.tenon.jobs.kafka.format;

import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.avro.AvroRowReader;
import dev.tenon.schemas.avro.AvroSchemas;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.jspecify.annotations.Nullable;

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
  public @Nullable Object[] value(byte[] bytes) {
    if (!hasHeader(bytes)) {
      return values.read(bytes, 0);
    }
    long written = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getLong(2);
    if (written == fingerprint) {
      return values.read(bytes, HEADER);
    }
    try {
      // A plain record starts with the marker too, if its first number is -98.
      return values.read(bytes, 0);
    } catch (UserException e) {
      throw new UserException(
          "the record was written with another Avro schema, whose fingerprint is %016x"
              .formatted(written),
          e);
    }
  }

  /** Nothing says what a key's own schema is called, so its fingerprint cannot be checked. */
  @Override
  public @Nullable Object[] key(byte[] bytes) {
    try {
      return keys.read(bytes, 0);
    } catch (UserException e) {
      if (!hasHeader(bytes)) {
        throw e;
      }
      return keys.read(bytes, HEADER);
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
