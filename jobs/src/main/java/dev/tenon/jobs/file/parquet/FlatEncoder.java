package dev.tenon.jobs.file.parquet;

import dev.tenon.operators.rows.ColumnVector;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.schema.PrimitiveType;

/**
 * Writes a column of numbers or bytes that is not nested. A page's values are gathered plainly, and
 * then replaced by dictionary ids until that stops paying.
 */
final class FlatEncoder implements ColumnEncoder {
  private static final int PAGE_ROWS = 1 << 15;
  private static final int PAGE_BYTES = 1 << 20;

  private final WrittenColumn column;
  private final PageBuilder page;
  private final ChunkBuffer chunk;
  private final PlainValues values;
  private final DictionaryBuilder dictionary;
  private final MinMax bounds;
  private final BitSet nulls = new BitSet();
  private final boolean booleans;
  private boolean takesIds;
  private boolean hasIds;
  private int rows;
  private long nullCount;

  FlatEncoder(WrittenColumn column, PageBuilder page) {
    this.column = column;
    this.page = page;
    PrimitiveType type = column.field().type().asPrimitiveType();
    int width =
        switch (type.getPrimitiveTypeName()) {
          case BOOLEAN -> 1;
          case INT32, FLOAT -> Integer.BYTES;
          case INT64, DOUBLE -> Long.BYTES;
          case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> PlainValues.VARIABLE;
        };
    chunk = new ChunkBuffer(new ColumnDescriptor(new String[] {type.getName()}, type, 0, 1));
    values = new PlainValues(width);
    dictionary = new DictionaryBuilder(width);
    dictionary.reserve(column.categories());
    bounds = new MinMax(type);
    booleans = width == 1;
    takesIds = !booleans;
  }

  @Override
  public void write(ColumnVector source, int count) throws IOException {
    boolean hasBytes = values.width() == PlainValues.VARIABLE;
    ColumnVector vector = hasBytes ? source : column.numbers(source, count);
    boolean[] isNull = vector.nulls();
    for (int from = 0, to; from < count; from = to) {
      if (rows == PAGE_ROWS || values.size() >= PAGE_BYTES) {
        endPage(false);
      }
      to = Math.min(count, from + PAGE_ROWS - rows);
      if (hasBytes) {
        values.addBytes(vector, from, to);
      } else {
        values.addNumbers(vector.slots(), isNull, from, to);
      }
      for (int row = from; isNull != null && row < to; row++) {
        if (isNull[row]) {
          nulls.set(rows + row - from);
        }
      }
      rows += to - from;
    }
  }

  private void endPage(boolean last) throws IOException {
    page.addLevels(nulls, rows);
    takesIds = takesIds && dictionary.add(values, page.numbers(values.count()), last);
    if (takesIds) {
      hasIds = true;
      if (!column.categories().isEmpty()) {
        bounds.add(values);
      }
      page.addIds(values.count(), dictionary.idWidth());
      chunk.addData(page, rows, Encoding.PLAIN_DICTIONARY);
    } else {
      if (booleans) {
        page.addBooleans(values);
      } else {
        page.add(values.bytes(), values.size());
      }
      bounds.add(values);
      chunk.addData(page, rows, Encoding.PLAIN);
    }
    nullCount += rows - values.count();
    values.truncate(0, 0);
    nulls.clear();
    rows = 0;
  }

  @Override
  public long bufferedBytes() {
    return chunk.size() + values.bytes().length + dictionary.bufferedBytes();
  }

  @Override
  public List<ChunkBuffer> finish() throws IOException {
    endPage(true);
    if (hasIds) {
      PlainValues entries = dictionary.entries();
      if (column.categories().isEmpty()) {
        bounds.add(entries);
      }
      page.add(entries.bytes(), entries.size());
      chunk.addDictionary(page, entries.count());
    }
    chunk.describe(bounds.statistics(nullCount));
    return List.of(chunk);
  }
}
