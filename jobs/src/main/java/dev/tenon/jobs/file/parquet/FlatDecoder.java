package dev.tenon.jobs.file.parquet;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Reads a column that is not nested, a page at a time and with no object for a value. A vector
 * never spans two pages, so its heap is the page or the dictionary.
 */
final class FlatDecoder implements ColumnDecoder {
  private static final byte[] NONE = {};

  private final ColumnDescriptor column;
  private final ChunkPages pages;
  private final SlotConversion conversion;
  private final boolean hasBytes;
  private PageValues.@Nullable Dictionary dictionary;
  private @Nullable HybridDecoder levels;
  private @Nullable PageValues values;
  private byte[] spare = NONE;
  private int leftInPage;
  private byte[] heap = NONE;

  FlatDecoder(ColumnDescriptor column, ChunkPages pages) {
    this.column = column;
    this.pages = pages;
    this.conversion = new SlotConversion(column.getPrimitiveType());
    this.hasBytes = column.getPrimitiveType().getPrimitiveTypeName().javaType == Binary.class;
  }

  /**
   * Whether it can read a field's chunk. Values that share prefixes may be far larger than their
   * page, and levels that are only bit-packed are from before 2014.
   */
  static boolean reads(Type field, ColumnChunk chunk) {
    List<Encoding> encodings =
        chunk.isSetMeta_data() ? chunk.getMeta_data().getEncodings() : List.of();
    return field.isPrimitive()
        && !field.isRepetition(Type.Repetition.REPEATED)
        && SlotConversion.exists(field.asPrimitiveType())
        && !encodings.contains(Encoding.DELTA_BYTE_ARRAY)
        && (field.isRepetition(Type.Repetition.REQUIRED)
            || encodings.contains(Encoding.RLE)
            || !encodings.contains(Encoding.BIT_PACKED));
  }

  /** Passes over the chunk's first rows. Whole pages among them are not unpacked. */
  void skip(long rows) throws IOException {
    long left = rows;
    while (left > 0 && ChunkPages.valueCount(nextDataPage()) <= left) {
      left -= ChunkPages.valueCount(pages.peek());
      pages.skip();
    }
    while (left > 0) {
      long[] slots = new long[available((int) Math.min(left, ColumnBatch.USUAL_ROWS))];
      readStored(slots);
      left -= slots.length;
    }
  }

  @Override
  public ColumnVector read(int most) throws IOException {
    long[] slots = new long[available(most)];
    boolean[] nulls = readStored(slots);
    return conversion.apply(slots, nulls, heap);
  }

  @Override
  public int refusedAt() {
    return conversion.refusedAt();
  }

  private int available(int most) throws IOException {
    while (leftInPage == 0) {
      startPage();
    }
    return Math.min(most, leftInPage);
  }

  /** Returns the nulls, and leaves the heap in its field. */
  private boolean @Nullable [] readStored(long[] slots) throws IOException {
    int count = slots.length;
    leftInPage -= count;
    int present = count;
    boolean[] nulls = null;
    if (levels != null && !levels.skipRunOf(1, count)) {
      levels.read(slots, count);
      nulls = new boolean[count];
      for (int i = 0; i < count; i++) {
        nulls[i] = slots[i] == 0;
        present -= nulls[i] ? 1 : 0;
      }
    }
    heap = present == 0 ? ColumnVector.NO_HEAP : requireNonNull(values).read(slots, present);
    if (nulls == null || present == count) {
      return null;
    }
    for (int i = count - 1; i >= present; i--) {
      slots[i] = nulls[i] ? 0 : slots[--present];
    }
    return nulls;
  }

  private PageHeader nextDataPage() throws IOException {
    if (pages.peek().getType() == PageType.DICTIONARY_PAGE && dictionary == null) {
      dictionary = PageValues.Dictionary.read(column.getPrimitiveType(), pages);
    }
    return pages.peek();
  }

  private void startPage() throws IOException {
    PageHeader page = nextDataPage();
    leftInPage = ChunkPages.valueCount(page);
    byte[] bytes = pages.read(spare);
    ByteBuffer rest = LittleEndian.wrap(bytes, 0, page.getUncompressed_page_size());
    boolean optional = column.getMaxDefinitionLevel() > 0;
    Encoding encoding;
    int levelBytes;
    if (page.getType() == PageType.DATA_PAGE) {
      DataPageHeader header = page.getData_page_header();
      if (optional && header.getDefinition_level_encoding() != Encoding.RLE) {
        throw new ParquetDecodingException(
            "a page's levels have an encoding that its chunk does not list");
      }
      encoding = header.getEncoding();
      levelBytes = optional ? rest.getInt() : 0;
    } else {
      DataPageHeaderV2 header = page.getData_page_header_v2();
      encoding = header.getEncoding();
      rest.position(header.getRepetition_levels_byte_length());
      levelBytes = header.getDefinition_levels_byte_length();
    }
    levels =
        optional
            ? new HybridDecoder(bytes, rest.position(), rest.position() + levelBytes, 1)
            : null;
    rest.position(rest.position() + levelBytes);
    values =
        rest.hasRemaining()
            ? PageValues.of(
                column, encoding, dictionary, bytes, rest.position(), rest.limit(), leftInPage)
            : null;
    spare = hasBytes && encoding == Encoding.PLAIN ? NONE : bytes;
  }
}
