package dev.tenon.jobs.kafka.source;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.Rows;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Consumer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * The changes of one poll in one array, which another thread then reads from end to end. Each is
 * its offset, partition, history, kind and length, and then its row.
 */
public final class ChangeBlock {
  private static final int HEADER = Long.BYTES + 4 * Integer.BYTES;
  private static final int LARGEST_GUESS = 1 << 20;
  private static final Change.Kind[] KINDS = Change.Kind.values();
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private final int expected;
  private byte[] bytes = {};
  private int size;

  /** Takes about how many changes there will be. The first is taken as typical of their size. */
  public ChangeBlock(int expected) {
    this.expected = expected;
  }

  void add(Change.Kind kind, BinaryRowData row, ConsumerRecord<?, ?> origin, int history) {
    int at = add(kind, row.getSizeInBytes(), origin.partition(), origin.offset(), history);
    Rows.copy(row, bytes, at);
  }

  void add(Change change) {
    byte[] row = change.row();
    int at = add(change.kind(), row.length, change.partition(), change.offset(), change.history());
    System.arraycopy(row, 0, bytes, at, row.length);
  }

  /** Returns where the row goes. */
  private int add(Change.Kind kind, int length, int partition, long offset, int history) {
    int at = size;
    size = Math.addExact(at, HEADER + length);
    if (size > bytes.length) {
      long guess = at == 0 ? Math.min(LARGEST_GUESS, (long) size * expected) : at + at / 2;
      bytes = Arrays.copyOf(bytes, Math.max(size, (int) guess));
    }
    LONGS.set(bytes, at, offset);
    INTS.set(bytes, at + 8, partition);
    INTS.set(bytes, at + 12, history);
    INTS.set(bytes, at + 16, kind.ordinal());
    INTS.set(bytes, at + 20, length);
    return at + HEADER;
  }

  boolean isEmpty() {
    return size == 0;
  }

  public void forEach(Consumer<Change> consumer) {
    for (int at = 0, end; at < size; at = end) {
      end = at + HEADER + (int) INTS.get(bytes, at + 20);
      consumer.accept(
          new Change(
              KINDS[(int) INTS.get(bytes, at + 16)],
              Arrays.copyOfRange(bytes, at + HEADER, end),
              (int) INTS.get(bytes, at + 8),
              (long) LONGS.get(bytes, at),
              (int) INTS.get(bytes, at + 12)));
    }
  }

  void write(DataOutputView target) throws IOException {
    target.writeInt(size);
    target.write(bytes, 0, size);
  }

  static ChangeBlock read(DataInputView source) throws IOException {
    ChangeBlock block = new ChangeBlock(0);
    block.size = source.readInt();
    block.bytes = new byte[block.size];
    source.readFully(block.bytes);
    return block;
  }
}
