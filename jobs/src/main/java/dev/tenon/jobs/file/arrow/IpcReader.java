package dev.tenon.jobs.file.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.file.format.StoredChannel;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.operators.memory.HeapBudget;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.UserException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.message.ArrowBlock;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** An open file or stream, with one of its record batches in memory at a time. */
final class IpcReader implements Closeable {
  private static final byte[] FILE_MAGIC = "ARROW1".getBytes(UTF_8);

  /** Buffers move only between allocators with one root. */
  private static final BufferAllocator ROOT = new RootAllocator();

  private final BufferAllocator memory = memory();

  private final StoredChannel channel;
  private final ArrowReader reader;

  /** A call into Arrow's library, which reports damage in unchecked exceptions. */
  private interface Call<T> {
    T make() throws IOException;
  }

  /** For one reader or writer: outside the heap, and at most as large. */
  static BufferAllocator memory() {
    return ROOT.newChildAllocator("file", 0, HeapBudget.part(1));
  }

  IpcReader(StoredFile file) throws IOException {
    boolean indexed;
    try (InputStream in = file.read(0, file.size())) {
      indexed = Arrays.equals(in.readNBytes(FILE_MAGIC.length), FILE_MAGIC);
    }
    channel = new StoredChannel(file);
    reader =
        indexed
            ? new ArrowFileReader(channel, memory, CommonsCompressionFactory.INSTANCE)
            : new ArrowStreamReader(channel, memory, CommonsCompressionFactory.INSTANCE);
  }

  VectorSchemaRoot batch() throws IOException {
    return guarded(reader::getVectorSchemaRoot);
  }

  List<ReadVector> columns() throws IOException {
    List<ReadVector> columns = new ArrayList<>();
    for (FieldVector vector : batch().getFieldVectors()) {
      try {
        columns.add(ReadVector.of(vector, reader, 0));
      } catch (UserException e) {
        throw Column.unread(vector.getName()).blame(e);
      }
    }
    return columns;
  }

  /** Where a file's batches are; null for a stream, which has no such list. */
  @Nullable List<ArrowBlock> blocks() throws IOException {
    return reader instanceof ArrowFileReader file ? guarded(file::getRecordBlocks) : null;
  }

  long rowsIn(ArrowBlock block) throws IOException {
    channel.position(block.getOffset());
    return guarded(
        () ->
            ((RecordBatch)
                    MessageSerializer.readMessage(new ReadChannel(channel))
                        .getMessage()
                        .header(new RecordBatch()))
                .length());
  }

  /** Loads the batch with this number. Those of a stream come in order, and false is its end. */
  boolean load(int number) throws IOException {
    List<ArrowBlock> blocks = blocks();
    return blocks == null
        ? guarded(reader::loadNextBatch)
        : number < blocks.size()
            && guarded(() -> ((ArrowFileReader) reader).loadRecordBatch(blocks.get(number)));
  }

  private static <T> T guarded(Call<T> call) throws IOException {
    try {
      return call.make();
    } catch (OutOfMemoryException e) {
      throw new IOException(
          "one of its record batches is larger than the heap\n  write smaller batches, or give Java more, as in TENON_JAVA_OPTS=-Xmx8g",
          e);
    } catch (IOException | RuntimeException e) {
      throw new IOException("it is cut short, damaged, or not in Arrow's IPC format", e);
    }
  }

  @Override
  public void close() throws IOException {
    try (channel;
        memory) {
      reader.close();
    } catch (IllegalStateException e) {
      // The library keeps the buffers of a batch that it could not read.
      LoggerFactory.getLogger(IpcReader.class).debug("cannot free every buffer", e);
    }
  }
}
