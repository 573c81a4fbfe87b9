package dev.tenon.jobs.staged;

import dev.tenon.operators.batch.spill.HashPartitions;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.RowView;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.fs.Path;

/** One row for each key of a table, of which only a small share is on the heap at a time. */
final class RowsByKey implements Closeable {
  private final KeyEncoder keys;
  private final RowView view;
  private final KeyBuffer buffer = new KeyBuffer();
  private final BinaryOperator<byte[]> choice;
  private final HashPartitions<byte[]> partitions =
      new HashPartitions<>(BytePrimitiveArraySerializer.INSTANCE);

  /** Takes what chooses between a key's earlier row and its later one. */
  RowsByKey(TableSchema schema, BinaryOperator<byte[]> choice) {
    this.keys = KeyEncoder.of(schema, schema.keyPositions());
    this.view = new RowView(schema.width());
    this.choice = choice;
  }

  /** Writes the changes that turn the rows of one staged file into those of another. */
  static void difference(TableSchema schema, Path from, Path to, Path changes) throws IOException {
    try (RowsByKey before = new RowsByKey(schema, (earlier, later) -> later);
        RowsByKey after = new RowsByKey(schema, (earlier, later) -> later);
        RowFile.Writer out = new RowFile.Writer(changes)) {
      before.addAll(from);
      after.addAll(to);
      for (int partition = 0; partition < HashPartitions.COUNT; partition++) {
        Map<ByteBuffer, byte[]> old = before.load(partition);
        for (Map.Entry<ByteBuffer, byte[]> row : after.load(partition).entrySet()) {
          if (!Arrays.equals(old.remove(row.getKey()), row.getValue())) {
            out.add(Change.put(row.getValue()));
          }
        }
        for (byte[] gone : old.values()) {
          out.add(Change.delete(gone));
        }
      }
      out.finish();
    }
  }

  void add(byte[] row) throws IOException {
    partitions.add(key(row), row);
  }

  void writeTo(Path file) throws IOException {
    try (RowFile.Writer out = new RowFile.Writer(file)) {
      for (int partition = 0; partition < HashPartitions.COUNT; partition++) {
        for (byte[] row : load(partition).values()) {
          out.add(Change.put(row));
        }
      }
      out.finish();
    }
  }

  private void addAll(Path file) throws IOException {
    try (RowFile.Reader in = new RowFile.Reader(file)) {
      for (Change row = in.next(); row != null; row = in.next()) {
        add(row.row());
      }
    }
  }

  private Map<ByteBuffer, byte[]> load(int partition) throws IOException {
    Map<ByteBuffer, byte[]> rows = new LinkedHashMap<>();
    partitions.read(partition, row -> rows.merge(ByteBuffer.wrap(key(row)), row, choice));
    return rows;
  }

  private byte[] key(byte[] row) {
    buffer.clear();
    keys.encode(view.of(row), buffer);
    return buffer.toBytes();
  }

  @Override
  public void close() throws IOException {
    partitions.close();
  }
}
