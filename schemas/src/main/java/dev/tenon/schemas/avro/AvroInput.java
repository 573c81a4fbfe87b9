package dev.tenon.schemas.avro;

import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.Utf8View;
import dev.tenon.schemas.values.RowTarget;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.flink.table.data.StringData;

/**
 * Avro's decoder over bytes in memory. A length or count is checked before anything is allocated
 * for it, since damaged bytes can claim any size.
 */
public final class AvroInput {
  final BinaryDecoder decoder;
  private byte[] text = {};
  private int elements;

  public AvroInput(byte[] bytes, int offset, int length) {
    decoder = DecoderFactory.get().binaryDecoder(bytes, offset, length, null);
  }

  /** Goes on to a record that takes all the bytes from an offset on. */
  void pointTo(byte[] bytes, int offset) {
    DecoderFactory.get().binaryDecoder(bytes, offset, bytes.length - offset, decoder);
  }

  /** How many bytes have not been read. */
  public int remaining() {
    try {
      return decoder.inputStream().available();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void startRow() {
    elements = 0;
  }

  private int available(long length) throws EOFException {
    if (length < 0 || length > remaining()) {
      throw new EOFException();
    }
    return (int) length;
  }

  byte[] fixed(long length) throws IOException {
    byte[] bytes = new byte[available(length)];
    decoder.readFixed(bytes);
    return bytes;
  }

  byte[] bytes() throws IOException {
    return fixed(decoder.readLong());
  }

  StringData string() throws IOException {
    return utf8(bytes());
  }

  void string(RowTarget row, int field) throws IOException {
    int length = available(decoder.readLong());
    if (length > text.length) {
      text = new byte[length + Long.BYTES];
    }
    decoder.readFixed(text, 0, length);
    requireUtf8(text, length);
    row.setText(field, text, 0, length);
  }

  static StringData utf8(byte[] bytes) {
    requireUtf8(bytes, bytes.length);
    return StringData.fromBytes(bytes);
  }

  private static void requireUtf8(byte[] bytes, int length) {
    if (!Utf8View.isValid(bytes, 0, length)) {
      throw new UserException("the text is not UTF-8");
    }
  }

  /** The number of elements in the next block of an array or map; 0 after the last. */
  long block() throws IOException {
    long count = decoder.readLong();
    if (count < 0) {
      decoder.readLong();
      count = -count;
    }
    // Nulls take no bytes, so the bytes that are left do not bound a count.
    if (count < 0 || count > Limits.ROW_BYTES - elements) {
      throw new UserException(
          "the row is larger than the limit of " + (Limits.ROW_BYTES >> 20) + " MiB");
    }
    elements += (int) count;
    return count;
  }

  /** Reads which member of a union or enum follows. */
  int choice(int choices) throws IOException {
    int index = decoder.readInt();
    if (index < 0 || index >= choices) {
      throw new UserException(
          "a union or enum of %d members has no member %d".formatted(choices, index));
    }
    return index;
  }
}
