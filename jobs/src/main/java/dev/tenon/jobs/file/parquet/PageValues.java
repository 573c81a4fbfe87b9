package dev.tenon.jobs.file.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.operators.rows.ColumnVector;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * The values of one page that are not null. Each is read as a long: a number as its bits, and bytes
 * as their {@linkplain ColumnVector#slotOf slot}.
 */
sealed interface PageValues {
  /** Sets the first slots to the next values, and returns the heap that they point into. */
  byte[] read(long[] slots, int count) throws IOException;

  /** A dictionary page, decoded. */
  record Dictionary(long[] slots, byte[] heap) {
    /** Reads the next page, which is one. */
    static Dictionary read(PrimitiveType type, ChunkPages pages) throws IOException {
      int size = pages.peek().getUncompressed_page_size();
      int count = pages.peek().getDictionary_page_header().getNum_values();
      checkSize(size, count);
      long[] slots = new long[count];
      return new Dictionary(
          slots, new Plain(type, pages.read(new byte[0]), 0, size).read(slots, count));
    }

    List<String> texts() {
      byte[] inline = new byte[Long.BYTES];
      List<String> texts = new ArrayList<>();
      for (long slot : slots) {
        LittleEndian.putLong(inline, 0, slot);
        texts.add(
            new String(
                slot < 0 ? inline : heap,
                slot < 0 ? 0 : (int) (slot >> Integer.SIZE),
                ColumnVector.lengthOf(slot),
                UTF_8));
      }
      return List.copyOf(texts);
    }

    static void checkSize(int size, int count) {
      if (count > (long) size * Byte.SIZE) {
        throw new ParquetDecodingException("a dictionary has too many values for its size");
      }
    }
  }

  /** Values that lie between two offsets of a page. */
  static PageValues of(
      ColumnDescriptor column,
      Encoding encoding,
      @Nullable Dictionary dictionary,
      byte[] bytes,
      int start,
      int end,
      int count)
      throws IOException {
    return switch (encoding) {
      case PLAIN -> new Plain(column.getPrimitiveType(), bytes, start, end);
      case PLAIN_DICTIONARY, RLE_DICTIONARY ->
          new Ids(
              requireNonNull(dictionary), new HybridDecoder(bytes, start + 1, end, bytes[start]));
      default -> {
        ValuesReader reader =
            Footer.CONVERTER.getEncoding(encoding).getValuesReader(column, ValuesType.VALUES);
        reader.initFromPage(
            count, ByteBufferInputStream.wrap(ByteBuffer.wrap(bytes, start, end - start).slice()));
        yield new OneByOne(column.getPrimitiveType(), reader);
      }
    };
  }

  /** Values that are looked up in the chunk's dictionary, and share its heap. */
  record Ids(Dictionary dictionary, HybridDecoder ids) implements PageValues {
    @Override
    public byte[] read(long[] slots, int count) {
      ids.read(slots, count);
      long[] values = dictionary.slots;
      for (int i = 0; i < count; i++) {
        slots[i] = values[(int) slots[i]];
      }
      return dictionary.heap;
    }
  }

  /** Values one after the other. The page itself is the heap. */
  final class Plain implements PageValues {
    private final PrimitiveType type;
    private final byte[] page;
    private final int end;
    private int at;
    private int bit;

    Plain(PrimitiveType type, byte[] page, int start, int end) {
      this.type = type;
      this.page = page;
      this.at = start;
      this.end = end;
    }

    @Override
    public byte[] read(long[] slots, int count) {
      switch (type.getPrimitiveTypeName()) {
        case BOOLEAN -> readBits(slots, count);
        case INT32, FLOAT -> readInts(slots, count);
        case INT64, DOUBLE ->
            LittleEndian.wrap(page, advance((long) count * Long.BYTES), end)
                .asLongBuffer()
                .get(slots, 0, count);
        case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> {
          return readBytes(slots, count);
        }
      }
      return ColumnVector.NO_HEAP;
    }

    private void readBits(long[] slots, int count) {
      for (int i = 0; i < count; i++, bit = (bit + 1) & 7) {
        slots[i] = page[bit == 0 ? advance(1) : at - 1] >> bit & 1;
      }
    }

    private void readInts(long[] slots, int count) {
      int start = advance((long) count * Integer.BYTES);
      for (int i = 0; i < count; i++) {
        slots[i] = Integer.toUnsignedLong(LittleEndian.getInt(page, start + i * Integer.BYTES));
      }
    }

    private byte[] readBytes(long[] slots, int count) {
      boolean fixed = type.getPrimitiveTypeName() != PrimitiveType.PrimitiveTypeName.BINARY;
      long signs = -1;
      for (int i = 0; i < count; i++) {
        int length =
            fixed ? type.getTypeLength() : LittleEndian.getInt(page, advance(Integer.BYTES));
        slots[i] = ColumnVector.slotOf(page, advance(Integer.toUnsignedLong(length)), length);
        signs &= slots[i];
      }
      return signs < 0 ? ColumnVector.NO_HEAP : page;
    }

    /** Returns where the bytes that are passed over start. */
    private int advance(long length) {
      if (length > end - at) {
        throw new ParquetDecodingException("a page ends before its values do");
      }
      at += (int) length;
      return at - (int) length;
    }
  }

  /** The rarer encodings, which Parquet's library decodes. */
  record OneByOne(PrimitiveType type, ValuesReader reader) implements PageValues {
    @Override
    public byte[] read(long[] slots, int count) throws IOException {
      ByteArrayOutputStream heap = new ByteArrayOutputStream();
      for (int i = 0; i < count; i++) {
        slots[i] =
            switch (type.getPrimitiveTypeName()) {
              case BOOLEAN -> reader.readBoolean() ? 1 : 0;
              case INT32 -> Integer.toUnsignedLong(reader.readInteger());
              case INT64 -> reader.readLong();
              case FLOAT -> Integer.toUnsignedLong(Float.floatToRawIntBits(reader.readFloat()));
              case DOUBLE -> Double.doubleToRawLongBits(reader.readDouble());
              case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 ->
                  store(reader.readBytes().getBytesUnsafe(), heap);
            };
      }
      return heap.toByteArray();
    }

    private static long store(byte[] value, ByteArrayOutputStream heap) {
      long slot = ColumnVector.slotOf(value, 0, value.length);
      if (slot > 0) {
        slot |= (long) heap.size() << Integer.SIZE;
        heap.writeBytes(value);
      }
      return slot;
    }
  }
}
