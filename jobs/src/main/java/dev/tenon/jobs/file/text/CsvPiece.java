package dev.tenon.jobs.file.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.file.format.Piece;
import dev.tenon.jobs.file.format.TableHead;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/** The records of a CSV file between two offsets. */
record CsvPiece(TextFile text, CsvHead head, List<String> nulls, long start, long end)
    implements Piece {
  @Override
  public Piece.Cursor read(boolean[] wanted) throws IOException {
    return new Rows(this, new CsvRecords(text.lines(start, end), head.dialect()), wanted);
  }

  @Override
  public String place(long mark) {
    return text.place(start, mark);
  }

  private static final class Rows implements Piece.Cursor {
    private final CsvRecords records;
    private final CsvFields fields;
    private final int[] wanted;
    private final byte[][] nulls;
    private final int width;
    private final int headerFields;
    private long skipped;
    private long padded;

    Rows(CsvPiece piece, CsvRecords records, boolean[] wanted) {
      this.records = records;
      this.fields = records.fields();
      this.wanted = IntStream.range(0, wanted.length).filter(i -> wanted[i]).toArray();
      this.nulls = piece.nulls.stream().map(text -> text.getBytes(UTF_8)).toArray(byte[][]::new);
      this.width = piece.head.table().names().size();
      this.headerFields = piece.head.table().fields();
      this.skipped =
          piece.start == piece.head.dataStart() && piece.start > 0
              ? piece.head.table().linesAbove()
              : 0;
    }

    @Override
    public boolean next(RowWriter row) throws IOException {
      while (records.next()) {
        if (fields.isBlank()) {
          skipped++;
          continue;
        }
        int count = fields.count();
        if (count != width) {
          checkWidth(count);
        }
        for (int field : wanted) {
          if (field < count) {
            fields.copy(field, row, nulls);
          }
        }
        return true;
      }
      return false;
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
}
