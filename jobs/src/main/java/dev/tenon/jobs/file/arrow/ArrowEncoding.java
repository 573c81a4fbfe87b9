package dev.tenon.jobs.file.arrow;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.schemas.Index;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.ValueReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.ArrowWriter;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Writes uncompressed record batches, which readers can map into memory.
 *
 * @param stream whether to leave out the footer that makes a file of them
 */
record ArrowEncoding(TableSchema table, boolean stream) implements Encoding.Container {
  private static final int BATCH_BYTES = 8 << 20;

  /** Arrow's own default would take hundreds of megabytes for the widest tables. */
  private static final int FIRST_CAPACITY = 64;

  private Schema schema() {
    // The metadata comes before the rows, so it cannot give the end of a range index.
    return new Schema(
        table.columns().stream().map(column -> WrittenVector.field(column)).toList(),
        table.index() instanceof Index.Levels ? PandasMetadata.of(table, 0) : Map.of());
  }

  private ArrowWriter writer(VectorSchemaRoot batch, OutputStream out) {
    return stream
        ? new ArrowStreamWriter(batch, null, out)
        : new ArrowFileWriter(batch, null, Channels.newChannel(out));
  }

  @Override
  public Encoding.Writer open(OutputStream out) {
    BufferAllocator memory = IpcReader.memory();
    VectorSchemaRoot batch = VectorSchemaRoot.create(schema(), memory);
    ArrowWriter writer = writer(batch, out);
    List<ValueReader> values = new ArrayList<>();
    List<WrittenVector.Setter> setters = new ArrayList<>();
    for (FieldVector vector : batch.getFieldVectors()) {
      vector.setInitialCapacity(FIRST_CAPACITY);
      vector.allocateNew();
      setters.add(WrittenVector.setter(table.column(values.size()), vector));
      values.add(new ValueReader(table, values.size()));
    }
    return new Encoding.Writer() {
      private int rows;
      private long bytes;

      @Override
      public void write(Block block) throws IOException {
        for (Block.Cursor cursor = block.cursor(); cursor.next(); rows++) {
          if (bytes > BATCH_BYTES) {
            flush();
          }
          bytes += cursor.row().getSizeInBytes();
          for (int i = 0; i < values.size(); i++) {
            Object value =
                table.column(i).is(TextForm.Kind.JSON)
                    ? values.get(i).stored(cursor.row())
                    : values.get(i).read(cursor.row());
            try {
              if (value != null) {
                setters.get(i).set(rows, value);
              }
            } catch (UserException e) {
              throw new UserException(
                  "cannot write Arrow: " + table.column(i).blame(e).getMessage(), e);
            }
          }
        }
      }

      private void flush() throws IOException {
        batch.setRowCount(rows);
        writer.writeBatch();
        batch.getFieldVectors().forEach(FieldVector::reset);
        rows = 0;
        bytes = 0;
      }

      @Override
      public void close() throws IOException {
        try (out;
            memory;
            batch) {
          if (rows > 0) {
            flush();
          }
          writer.end();
        }
      }
    };
  }

  @Override
  public void join(List<StoredFile> files, OutputStream out) throws IOException {
    try (BufferAllocator memory = IpcReader.memory();
        VectorSchemaRoot batch = VectorSchemaRoot.create(schema(), memory)) {
      ArrowWriter writer = writer(batch, out);
      for (StoredFile file : files) {
        try (IpcReader part = new IpcReader(file)) {
          for (int number = 0; part.load(number); number++) {
            try (ArrowRecordBatch buffers = new VectorUnloader(part.batch()).getRecordBatch()) {
              new VectorLoader(batch).load(buffers);
              writer.writeBatch();
              batch.clear();
            }
          }
        }
      }
      writer.end();
    }
  }
}
