package dev.tenon.jobs.file.workbook;

import dev.tenon.jobs.file.format.Piece;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.jobs.file.format.TableHead;
import dev.tenon.operators.rows.RowWriter;
import java.io.IOException;
import java.util.List;
import org.apache.flink.table.data.StringData;

/**
 * The rows of a sheet below its header.
 *
 * @param headerEnd the number of the last row that is not data
 * @param margin how many empty columns are to the left of the table
 */
record SheetPiece(
    StoredFile file,
    boolean styled,
    int sheet,
    long headerEnd,
    int margin,
    TableHead head,
    List<String> nulls)
    implements Piece {
  @Override
  public Piece.Cursor read(boolean[] wanted) throws IOException {
    SheetRows rows = new SheetRows(file, styled);
    try {
      rows.start(sheet);
    } catch (IOException e) {
      rows.close();
      throw e;
    }
    return new Piece.Cursor() {
      private long skipped = head.linesAbove();

      @Override
      public boolean next(RowWriter row) throws IOException {
        for (List<String> cells; (cells = rows.next()) != null; ) {
          if (rows.number() > headerEnd && cells.stream().allMatch(String::isBlank)) {
            skipped++;
          } else if (rows.number() > headerEnd) {
            copy(cells, wanted, row);
            return true;
          }
        }
        return false;
      }

      @Override
      public long mark() {
        return rows.number();
      }

      @Override
      public long skipped() {
        return skipped;
      }

      @Override
      public void close() throws IOException {
        rows.close();
      }
    };
  }

  private void copy(List<String> cells, boolean[] wanted, RowWriter row) {
    for (int i = 0; i < cells.size(); i++) {
      String text = cells.get(i);
      int field = i - margin;
      if (field < 0 || field >= wanted.length) {
        if (!text.isBlank()) {
          throw TableHead.nameless(i, text);
        }
      } else if (wanted[field] && !text.isEmpty() && !nulls.contains(text)) {
        row.set(field, StringData.fromString(text));
      }
    }
  }

  @Override
  public String place(long mark) {
    return file.label() + ":" + mark;
  }
}
