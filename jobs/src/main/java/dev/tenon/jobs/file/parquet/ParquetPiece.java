package dev.tenon.jobs.file.parquet;

import dev.tenon.jobs.file.format.Piece;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/**
 * Row groups that follow one another in a file.
 *
 * @param rowsBefore how many rows the file has before them
 */
record ParquetPiece(StoredFile file, int firstGroup, long rowsBefore, long rowCount)
    implements Piece {
  @Override
  public OptionalLong rows() {
    return OptionalLong.of(rowCount);
  }

  @Override
  public Piece.Cursor read(boolean[] wanted) throws IOException {

    return new Rows(this, ParquetFiles.open(file), wanted);
  }

  @Override
  public String place(long mark) {
    return file.label() + ", row " + (rowsBefore + mark);
  }

  private static final class Rows implements Piece.Cursor {
    private final ParquetPiece piece;
    private final ParquetFileReader reader;
    private final List<Type> fields;
    private final int[] wanted;
    private ColumnCursor[] columns = {};
    private int nextGroup;
    private long leftInGroup;
    private long row;

    Rows(ParquetPiece piece, ParquetFileReader reader, boolean[] wanted) {
      this.piece = piece;
      this.reader = reader;
      this.fields = reader.getFileMetaData().getSchema().getFields();
      this.wanted = IntStream.range(0, wanted.length).filter(i -> wanted[i]).toArray();
      this.nextGroup = piece.firstGroup;
      reader.setRequestedSchema(
          new MessageType("row", Arrays.stream(this.wanted).mapToObj(fields::get).toList()));
    }

    @Override
    public boolean next(RowWriter writer) throws IOException {
      if (row == piece.rowCount) {
        return false;
      }
      row++;
      int column = 0;
      try {
        while (leftInGroup == 0) {
          startGroup(nextGroup++);
        }
        leftInGroup--;
        for (; column < columns.length; column++) {
          columns[column].next(writer);
        }
      } catch (UserException e) {
        throw Column.unread(fields.get(wanted[column]).getName()).blame(e);
      } catch (RuntimeException e) {
        throw new IOException("it is damaged at or after row " + (piece.rowsBefore + row), e);
      }
      if (writer.finish().getSizeInBytes() > Limits.ROW_BYTES) {
        throw Limits.rowTooLong();
      }
      return true;
    }

    private void startGroup(int group) throws IOException {
      leftInGroup = reader.getRowGroups().get(group).getRowCount();
      if (leftInGroup > 0 && wanted.length > 0) {
        PageReadStore pages = reader.readRowGroup(group);
        String createdBy = reader.getFileMetaData().getCreatedBy();
        columns =
            Arrays.stream(wanted)
                .mapToObj(i -> ColumnCursor.open(fields.get(i), i, pages, createdBy))
                .toArray(ColumnCursor[]::new);
      }
    }

    @Override
    public long mark() {
      return row;
    }

    @Override
    public void close() throws IOException {
      reader.close();
    }
  }
}
