package dev.tenon.jobs.file.avro;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.file.format.Format;
import dev.tenon.jobs.file.format.Part;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.avro.AvroSchemas;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableInput;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.flink.core.fs.FSDataInputStream;

/** Avro container files: a header with the schema, then blocks of rows that can be read apart. */
public final class AvroFormat implements Format {
  @Override
  public Part open(StoredFile file, Opening opening) throws IOException {
    try (FSDataInputStream in = file.open();
        DataFileReader<Object> header = header(file, in)) {
      TableSchema schema = TableSchema.of(file.label(), AvroSchemas.columns(header.getSchema()));
      if (schema.width() == 0) {
        throw new UserException("its Avro schema has no fields");
      }
      Map<String, String> metadata = new TreeMap<>();
      header.getMetaKeys().forEach(key -> metadata.put(key, header.getMetaString(key)));
      metadata.remove("avro.schema");
      List<AvroPiece> pieces =
          AvroBlocks.cut(file, in, header.previousSync(), opening.pieceBytes());
      long rows = pieces.stream().mapToLong(AvroPiece::rowCount).sum();
      // Blocks do not say how large they are unpacked; a number takes eight bytes in a row.
      long bytes = Math.max(file.size(), rows * Long.BYTES * schema.width());
      return new Part.Fixed(
          schema, new BatchTable.Size(rows, bytes), metadata, List.copyOf(pieces));
    } catch (UserException e) {
      throw e.at(file.label());
    }
  }

  @Override
  public Encoding encoding(TableSchema table) {
    return new AvroEncoding(table);
  }

  private static DataFileReader<Object> header(StoredFile file, FSDataInputStream in)
      throws IOException {
    try {
      return new DataFileReader<>(new Seekable(in, file.size()), new GenericDatumReader<>());
    } catch (RuntimeException e) {
      throw new UserException("the Avro header cannot be read: " + e.getMessage(), e);
    }
  }

  private record Seekable(FSDataInputStream in, long length) implements SeekableInput {
    @Override
    public void seek(long position) throws IOException {
      in.seek(position);
    }

    @Override
    public long tell() throws IOException {
      return in.getPos();
    }

    @Override
    public int read(byte[] target, int offset, int count) throws IOException {
      return in.read(target, offset, count);
    }

    @Override
    public void close() {}
  }
}
