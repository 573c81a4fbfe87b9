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
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Cuts the records of a piece into columns. The longer values of a batch share one heap. */
final class CsvBatches implements Piece.Batches {
  private static final int HEAP_BYTES = 512 << 10;

  private final CsvRecords records;
  private final CsvFields fields;
  private final int[] wanted;
  private final byte[][] nulls;
  private final int width;
  private final int headerFields;
  private final long[] lines;
  private final ColumnVector unwanted;
  private byte[] heap = new byte[1 << 10];
  private int heapSize;
  private long skipped;
  private long padded;

  CsvBatches(CsvPiece piece, CsvRecords records, boolean[] wanted) {
    TableHead head = piece.head().table();
    this.records = records;
    this.fields = records.fields();
    this.wanted = IntStream.range(0, wanted.length).filter(i -> wanted[i]).toArray();
    this.nulls = piece.nulls().stream().map(text -> text.getBytes(UTF_8)).toArray(byte[][]::new);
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
    long[][] slots = new long[wanted.length][room];
    int count = 0;
    heapSize = 0;
    while (count < room && heapSize < HEAP_BYTES && records.next()) {
      if (fields.isBlank()) {
        skipped++;
        continue;
      }
      int given = fields.count();
      if (given != width) {
        checkWidth(given);
      }
      for (int i = 0; i < wanted.length && wanted[i] < given; i++) {
        slots[i][count] = slot(wanted[i]);
      }
      lines[count++] = records.line();
    }
    return count == 0 ? null : batch(slots, count);
  }

  /** 0 for null, which no text's slot is. */
  private long slot(int field) {
    byte[] bytes = fields.bytes();
    int start = fields.start(field);
    int length = fields.end(field) - start;
    if (length == 0 && !fields.isQuoted(field)) {
      return 0;
    }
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
    Arrays.fill(vectors, unwanted);
    for (int i = 0; i < wanted.length; i++) {
      boolean[] absent = null;
      boolean onHeap = false;
      for (int row = 0; row < count; row++) {
        onHeap |= slots[i][row] > 0;
        if (slots[i][row] == 0) {
          absent = absent != null ? absent : new boolean[slots[i].length];
          absent[row] = true;
        }
      }
      vectors[wanted[i]] =
          new ColumnVector(
              FieldStorage.BYTES,
              slots[i],
              absent,
              ColumnVector.NO_NANOS,
              onHeap ? values : ColumnVector.NO_HEAP);
    }
    return new ColumnBatch(count, List.of(vectors));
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
