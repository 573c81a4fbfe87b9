package dev.tenon.jobs.file.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.file.format.Piece;
import dev.tenon.jobs.file.format.TableHead;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.FieldStorage;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cuts the records of a piece into columns. The longer values of a batch share one heap. */
final class CsvBatches implements Piece.Batches {
  private static final int HEAP_BYTES = 512 << 10;

  private static final long QUOTES = Words.of('"');
  private static final long HIGH_HALVES = ~Words.of('\u000f');

  private final Lines text;
  private final byte delimiter;
  private final long delimiters;
  private final boolean mayBePlain;
  private final CsvRecords records;
  private final CsvFields fields;
  private final boolean[] wanted;
  private final byte[][] nulls;
  private final int width;
  private final int headerFields;
  private final long[] lines;
  private final ColumnVector unwanted;
  private byte[] heap = new byte[1 << 10];
  private int heapSize;
  private long skipped;
  private long padded;

  CsvBatches(CsvPiece piece, Lines text, boolean[] wanted) {
    CsvDialect dialect = piece.head().dialect();
    TableHead head = piece.head().table();
    this.text = text;
    this.delimiter = (byte) dialect.delimiter();
    this.delimiters = Words.of(dialect.delimiter());
    this.mayBePlain = !dialect.spaced();
    this.records = new CsvRecords(text, dialect);
    this.fields = records.fields();
    this.wanted = wanted;
    this.nulls =
        piece.nulls().stream().map(marker -> marker.getBytes(UTF_8)).toArray(byte[][]::new);
    this.width = head.names().size();
    this.headerFields = head.fields();
    // Many small files must not each cost the arrays of a full batch.
    this.lines =
        new long[(int) Math.min(ColumnBatch.rowsFor(width), 16 + 2 * piece.head().estimatedRows())];
    this.unwanted = ColumnVector.ofNulls(FieldStorage.BYTES, lines.length);
    this.skipped =
        piece.start() == piece.head().dataStart() && piece.start() > 0 ? head.linesAbove() : 0;
  }

  @Override
  public @Nullable ColumnBatch next(long most) throws IOException {
    int room = (int) Math.min(most, lines.length);
    long[][] slots = new long[width][];
    Arrays.setAll(slots, field -> new long[wanted[field] ? room : 0]);
    int count = 0;
    heapSize = 0;
    while (count < room && heapSize < HEAP_BYTES) {
      int heapBefore = heapSize;
      if (mayBePlain && cutPlainLine(slots, count)) {
        lines[count++] = text.number();
        continue;
      }
      heapSize = heapBefore;
      if (!records.next()) {
        break;
      }
      if (fields.isBlank()) {
        skipped++;
      } else {
        copyRecord(slots, count);
        lines[count++] = records.line();
      }
    }
    return count == 0 ? null : batch(slots, count);
  }

  /**
   * Cuts the usual line in one look at its bytes: ASCII without quotes, with a field for each
   * column. For any other it returns false, and leaves the line to be read.
   */
  private boolean cutPlainLine(long[][] slots, int row) {
    byte[] bytes = text.bytes();
    int start = text.following();
    if (bytes[start] <= ' ' || bytes[start] == delimiter) {
      return false;
    }
    for (int at = start, field = 0; ; at += Long.BYTES) {
      long word = Words.at(bytes, at);
      long stops =
          Words.matches(word, delimiters)
              | Words.matches(word, QUOTES)
              | Words.matches(word & HIGH_HALVES, 0)
              | (word & Words.TOP_BITS);
      for (; stops != 0; stops &= stops - 1) {
        int end = at + Words.first(stops);
        byte stop = bytes[end];
        boolean last = field == slots.length - 1;
        if (last ? stop != '\n' && stop != '\r' : stop != delimiter) {
          return false;
        }
        if (wanted[field]) {
          slots[field][row] = start == end ? 0 : slot(bytes, start, end - start);
        }
        if (last) {
          return text.pass(end);
        }
        field++;
        start = end + 1;
      }
    }
  }

  private void copyRecord(long[][] slots, int row) {
    int given = fields.count();
    if (given != width) {
      checkWidth(given);
    }
    for (int field = 0; field < width; field++) {
      if (wanted[field]) {
        boolean absent = field >= given || (fields.isEmpty(field) && !fields.isQuoted(field));
        slots[field][row] =
            absent
                ? 0
                : slot(
                    fields.bytes(), fields.start(field), fields.end(field) - fields.start(field));
      }
    }
  }

  /** 0 for null, which no text's slot is. */
  private long slot(byte[] bytes, int start, int length) {
    for (byte[] marker : nulls) {
      if (Arrays.equals(bytes, start, start + length, marker, 0, marker.length)) {
        return 0;
      }
    }
    if (length < Long.BYTES) {
      return FieldStorage.inline(bytes, start, length);
    }
    if (heapSize + length > heap.length) {
      heap = Arrays.copyOf(heap, Math.max(heapSize + length, 2 * heap.length));
    }
    System.arraycopy(bytes, start, heap, heapSize, length);
    heapSize += length;
    return ColumnVector.slotOf(heap, heapSize - length, length);
  }

  private ColumnBatch batch(long[][] slots, int count) {
    byte[] values = Arrays.copyOf(heap, heapSize);
    ColumnVector[] vectors = new ColumnVector[width];
    Arrays.setAll(vectors, field -> wanted[field] ? vector(slots[field], count, values) : unwanted);
    return new ColumnBatch(count, List.of(vectors));
  }

  private static ColumnVector vector(long[] slots, int count, byte[] values) {
    boolean[] absent = null;
    long inline = -1;
    for (int row = 0; row < count; row++) {
      if (slots[row] != 0) {
        inline &= slots[row];
      } else {
        absent = absent != null ? absent : new boolean[slots.length];
        absent[row] = true;
      }
    }
    return new ColumnVector(
        FieldStorage.BYTES,
        slots,
        absent,
        ColumnVector.NO_NANOS,
        inline < 0 ? ColumnVector.NO_HEAP : values);
  }

  private void checkWidth(int count) {
    if (count > headerFields) {
      throw new UserException(
              "the row has %d fields, and the header has %d".formatted(count, headerFields))
          .hint(
              "put quotes around a value that holds the separator, or name the separator with --delimiter");
    }
    for (int field = width; field < count; field++) {
      if (!fields.isEmpty(field) && !fields.text(field).isBlank()) {
        throw TableHead.nameless(field, fields.text(field));
      }
    }
    if (count < width && !records.hasLineBreak()) {
      throw new UserException(
              "the file ends after %d of this row's %d fields, as if cut short"
                  .formatted(count, width))
          .hint("if the row is whole, end it with a line break");
    }
    padded += count < width ? 1 : 0;
  }

  @Override
  public long mark(int row) {
    return lines[row];
  }

  @Override
  public long mark() {
    return records.line();
  }

  @Override
  public long skipped() {
    return skipped;
  }

  @Override
  public long padded() {
    return padded;
  }

  @Override
  public void close() throws IOException {
    records.close();
  }
}
