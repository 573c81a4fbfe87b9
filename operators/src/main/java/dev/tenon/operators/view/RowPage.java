package dev.tenon.operators.view;

import dev.tenon.operators.live.keyed.EncodedKey;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.IntPredicate;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Reads and edits packed rows: for each, the hash of its key, two lengths, the key and the row. A
 * page is never changed in place, since a snapshot may still be reading it.
 */
final class RowPage {
  static final byte[] EMPTY = new byte[0];

  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int HEAD = 3 * Integer.BYTES;

  private RowPage() {}

  /** Where the entry with this key starts, or the page's length if there is none. */
  static int find(byte[] page, EncodedKey key) {
    int hash = key.hashCode();
    byte[] wanted = key.bytes();
    int at = 0;
    while (at < page.length
        && !(hash(page, at) == hash
            && Arrays.equals(page, at + HEAD, rowStart(page, at), wanted, 0, wanted.length))) {
      at = next(page, at);
    }
    return at;
  }

  /** The row at a place that {@link #find} gave. */
  static byte @Nullable [] row(byte[] page, int at) {
    return at == page.length ? null : Arrays.copyOfRange(page, rowStart(page, at), next(page, at));
  }

  /** The page with this row, or with none, at a place that {@link #find} gave. */
  static byte[] with(byte[] page, int at, EncodedKey key, byte @Nullable [] row) {
    int rest = at == page.length ? at : next(page, at);
    int size = row == null ? 0 : HEAD + key.bytes().length + row.length;
    byte[] edited = new byte[at + size + page.length - rest];
    System.arraycopy(page, 0, edited, 0, at);
    System.arraycopy(page, rest, edited, at + size, page.length - rest);
    if (row != null) {
      INTS.set(edited, at, key.hashCode());
      INTS.set(edited, at + Integer.BYTES, key.bytes().length);
      INTS.set(edited, at + 2 * Integer.BYTES, row.length);
      System.arraycopy(key.bytes(), 0, edited, at + HEAD, key.bytes().length);
      System.arraycopy(row, 0, edited, rowStart(edited, at), row.length);
    }
    return edited;
  }

  /** The entries whose hashes pass a test. */
  static byte[] filter(byte[] page, IntPredicate keeps) {
    ByteArrayOutputStream kept = new ByteArrayOutputStream(page.length);
    for (int at = 0; at < page.length; at = next(page, at)) {
      if (keeps.test(hash(page, at))) {
        kept.write(page, at, next(page, at) - at);
      }
    }
    return kept.toByteArray();
  }

  static byte[] concat(byte[] first, byte[] second) {
    byte[] both = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, both, first.length, second.length);
    return both;
  }

  /** Shows each row without copying it; one is valid until the next. */
  static void forEach(byte[] page, int width, BucketRow.Visitor visitor) throws IOException {
    MemorySegment[] memory = {MemorySegmentFactory.wrap(page)};
    BinaryRowData row = new BinaryRowData(width);
    for (int at = 0; at < page.length; ) {
      int start = rowStart(page, at);
      int end = next(page, at);
      row.pointTo(memory, start, end - start);
      visitor.visit(new BucketRow(hash(page, at), row));
      at = end;
    }
  }

  private static int hash(byte[] page, int at) {
    return (int) INTS.get(page, at);
  }

  private static int rowStart(byte[] page, int at) {
    return at + HEAD + (int) INTS.get(page, at + Integer.BYTES);
  }

  private static int next(byte[] page, int at) {
    return rowStart(page, at) + (int) INTS.get(page, at + 2 * Integer.BYTES);
  }
}
