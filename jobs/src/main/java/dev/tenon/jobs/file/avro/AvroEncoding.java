package dev.tenon.jobs.file.avro;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.avro.AvroRowWriter;
import dev.tenon.schemas.avro.AvroSchemas;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.Deflater;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;

/**
 * Writes Avro files with deflate, the one codec that every reader has. All tasks end their blocks
 * with the same marker, so that the blocks can follow one header in any order.
 */
final class AvroEncoding implements Encoding.Sequential {
  private static final long serialVersionUID = 1L;

  private final TableSchema table;
  private final Schema schema;
  private final byte[] marker = new byte[DataFileConstants.SYNC_SIZE];

  AvroEncoding(TableSchema table) {
    this.table = table;
    this.schema = AvroSchemas.of(table);
    ThreadLocalRandom.current().nextBytes(marker);
  }

  @Override
  public byte[] header() throws IOException {
    ByteArrayOutputStream header = new ByteArrayOutputStream();
    start(header).close();
    return header.toByteArray();
  }

  @Override
  public Encoding.Writer blocks(OutputStream out) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    DataFileWriter<Object> file = start(packed);
    file.flush();
    packed.reset();
    AvroRowWriter records = new AvroRowWriter(table, schema);
    return new Encoding.Writer() {
      @Override
      public void write(Block block) throws IOException {
        for (Block.Cursor rows = block.cursor(); rows.next(); ) {
          file.appendEncoded(ByteBuffer.wrap(records.bytes(rows.row())));
        }
        file.flush();
        packed.writeTo(out);
        packed.reset();
      }

      @Override
      public void close() throws IOException {
        try (out) {
          file.close();
        }
      }
    };
  }

  private DataFileWriter<Object> start(OutputStream out) throws IOException {
    return new DataFileWriter<>(new GenericDatumWriter<>())
        .setCodec(CodecFactory.deflateCodec(Deflater.BEST_SPEED))
        .create(schema, out, marker);
  }
}
