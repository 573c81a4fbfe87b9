package dev.tenon.operators.batch.spill;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.MathUtils;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * Records spread over partitions by the hash of a key, as in a Grace hash join, for code that has
 * no managed memory. A few megabytes stay on the heap and the rest goes to a temporary file.
 */
public final class HashPartitions<T> implements Closeable {
  public static final int COUNT = 256;
  private static final int BLOCK_BYTES = 16 << 10;

  private record Block(long start, int length) {}

  private final TypeSerializer<T> serializer;
  private final SpillFile file =
      new SpillFile(Path.of(System.getProperty("java.io.tmpdir"), "tenon-" + UUID.randomUUID()));
  private final DataOutputSerializer[] buffers = new DataOutputSerializer[COUNT];
  private final List<List<Block>> blocks = new ArrayList<>();

  public HashPartitions(TypeSerializer<T> serializer) {
    this.serializer = serializer;
    for (int partition = 0; partition < COUNT; partition++) {
      buffers[partition] = new DataOutputSerializer(64);
      blocks.add(new ArrayList<>());
    }
  }

  public void add(byte[] key, T record) throws IOException {
    int partition = MathUtils.murmurHash(Arrays.hashCode(key)) % COUNT;
    DataOutputSerializer buffer = buffers[partition];
    serializer.serialize(record, buffer);
    if (buffer.length() >= BLOCK_BYTES) {
      long start = file.append(buffer.getSharedBuffer(), buffer.length());
      blocks.get(partition).add(new Block(start, buffer.length()));
      buffer.clear();
    }
  }

  /** Shows one partition's records in the order in which they were added. */
  public void read(int partition, ThrowingConsumer<T, IOException> visitor) throws IOException {
    for (Block block : blocks.get(partition)) {
      byte[] bytes = new byte[block.length];
      file.read(block.start, bytes, block.length);
      read(bytes, visitor);
    }
    read(buffers[partition].getCopyOfBuffer(), visitor);
  }

  private void read(byte[] block, ThrowingConsumer<T, IOException> visitor) throws IOException {
    for (DataInputDeserializer in = new DataInputDeserializer(block); in.available() > 0; ) {
      visitor.accept(serializer.deserialize(in));
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
