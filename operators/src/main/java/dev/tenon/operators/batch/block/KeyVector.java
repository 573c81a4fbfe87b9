package dev.tenon.operators.batch.block;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.FieldStorage;
import dev.tenon.operators.rows.VectorBuilder;
import dev.tenon.schemas.values.KeyBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A byte string for each row, such as its key or its position. The first eight bytes are one long,
 * so most strings are moved, hashed and compared as that.
 *
 * <p>Of strings that are compared, none may be a proper prefix of another. Their order is then the
 * same with zeros after them, and a short one is given back with zeros up to eight bytes.
 *
 * @param heads one for each row, and perhaps more. They order as signed numbers
 * @param tails the bytes after the head; null if no row has any
 */
public record KeyVector(long[] heads, @Nullable ColumnVector tails) {
  /**
   * Without a tail, the head of a row that has no key. It sorts last. A string with this head is
   * always given a tail.
   */
  public static final long ABSENT = Long.MAX_VALUE;

  /** Gives the string of one row after another. */
  public interface Source {
    /** Writes to an empty buffer, and returns false if the row has no key. */
    boolean write(int row, KeyBuffer key);
  }

  public static KeyVector of(int rowCount, Source source) {
    Builder keys = new Builder(rowCount);
    KeyBuffer key = new KeyBuffer();
    for (int row = 0; row < rowCount; row++) {
      key.clear();
      if (source.write(row, key)) {
        keys.add(key.array(), 0, key.length());
      } else {
        keys.addHead(ABSENT);
      }
    }
    return keys.vector();
  }

  public boolean isAbsent(int row) {
    return heads[row] == ABSENT && tailLength(row) == 0;
  }

  /** Whether any of the first rows has no key. */
  public boolean hasAbsent(int rowCount) {
    for (int row = 0; row < rowCount; row++) {
      if (isAbsent(row)) {
        return true;
      }
    }
    return false;
  }

  /** Compares one of these strings with one of another vector. */
  public int compare(int row, KeyVector other, int otherRow) {
    int order = Long.compare(heads[row], other.heads[otherRow]);
    return order != 0 || (tails == null && other.tails == null)
        ? order
        : compareTails(row, other, otherRow);
  }

  private int compareTails(int row, KeyVector other, int otherRow) {
    int length = Math.max(tailLength(row), other.tailLength(otherRow));
    int order = 0;
    for (int at = 0; order == 0 && at < length; at += Long.BYTES) {
      order = Long.compare(tailWord(row, at), other.tailWord(otherRow, at));
    }
    return order;
  }

  public int tailLength(int row) {
    return tails == null ? 0 : ColumnVector.lengthOf(tails.slots()[row]);
  }

  /** Eight bytes of a tail from a multiple of eight on, as a number that orders as they do. */
  public long tailWord(int row, int at) {
    int length = tailLength(row) - at;
    if (tails == null || length <= 0) {
      return Long.MIN_VALUE;
    }
    long slot = tails.slots()[row];
    return Long.MIN_VALUE
        ^ (slot < 0
            ? Long.reverseBytes(slot) & ~0xffL
            : KeyBytes.word(tails.heap(), (int) (slot >> 32) + at, length));
  }

  /** Equal strings have equal hashes. */
  public long hash(int row) {
    long hash = heads[row];
    for (int at = 0, length = tailLength(row); at < length; at += Long.BYTES) {
      hash = KeyBytes.mix(hash) + tailWord(row, at);
    }
    return KeyBytes.mix(hash);
  }

  public void appendTo(int row, KeyBuffer target) {
    target.putLong(heads[row]);
    long slot = tails == null ? 0 : tails.slots()[row];
    if (slot > 0) {
      target.putBytes(requireNonNull(tails).heap(), (int) (slot >> 32), (int) slot);
    }
    for (int at = 0; slot < 0 && at < ColumnVector.lengthOf(slot); at++) {
      target.putByte((int) (slot >>> (Byte.SIZE * at)));
    }
  }

  /** A copy of one string. */
  public byte[] bytes(int row) {
    KeyBuffer bytes = new KeyBuffer();
    appendTo(row, bytes);
    return bytes.toBytes();
  }

  public KeyVector gather(int[] rows, int count) {
    long[] taken = new long[count];
    for (int i = 0; i < count; i++) {
      taken[i] = heads[rows[i]];
    }
    return new KeyVector(taken, tails == null ? null : tails.gather(rows, count));
  }

  public KeyVector slice(int from, int to) {
    return from == 0
        ? this
        : new KeyVector(
            Arrays.copyOfRange(heads, from, to), tails == null ? null : tails.slice(from, to));
  }

  /** Appends strings, with a heap of its own. */
  public static final class Builder {
    private static final byte[] ZERO = {0};

    private long[] heads;
    private @Nullable VectorBuilder tails;
    private int size;

    public Builder(int capacity) {
      heads = new long[capacity];
    }

    public void add(byte[] source, int offset, int length) {
      reserve(1);
      long head = KeyBytes.word(source, offset, length) ^ Long.MIN_VALUE;
      if (length > Long.BYTES) {
        tails().addBytes(source, offset + Long.BYTES, length - Long.BYTES);
      } else if (head == ABSENT) {
        tails().addBytes(ZERO, 0, 1);
      } else if (tails != null) {
        tails.addZeros(1);
      }
      heads[size++] = head;
    }

    /** Appends a string that has no tail, or {@link #ABSENT}. */
    void addHead(long head) {
      reserve(1);
      if (tails != null) {
        tails.addZeros(1);
      }
      heads[size++] = head;
    }

    void add(KeyVector source, int from, int to) {
      reserve(to - from);
      System.arraycopy(source.heads, from, heads, size, to - from);
      if (source.tails != null) {
        tails().add(source.tails, from, to);
      } else if (tails != null) {
        tails.addZeros(to - from);
      }
      size += to - from;
    }

    private VectorBuilder tails() {
      if (tails == null) {
        tails = new VectorBuilder(FieldStorage.BYTES, heads.length);
        tails.addZeros(size);
      }
      return tails;
    }

    private void reserve(int more) {
      if (size + more > heads.length) {
        heads = Arrays.copyOf(heads, Math.max(size + more, 2 * heads.length));
      }
    }

    /** The memory that the strings take. */
    long bytes() {
      return (long) size * Long.BYTES + (tails == null ? 0 : tails.bytes());
    }

    public KeyVector vector() {
      return new KeyVector(heads, tails == null ? null : tails.vector());
    }
  }
}
