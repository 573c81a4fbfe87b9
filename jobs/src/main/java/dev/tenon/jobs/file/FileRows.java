package dev.tenon.jobs.file;

import dev.tenon.jobs.file.read.ScanPiece;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Reads an input's rows in order in this process, for a command that runs no job. */
public final class FileRows {
  private FileRows() {}

  /**
   * Shows each row, as a row of the schema that the input gave. A {@link UserException} from the
   * visitor gets the row's place in its file.
   */
  public static void visit(FileInput input, TableSchema schema, Consumer<RowData> visitor) {
    visit(input, schema, SourceFilter.NONE, visitor::accept);
  }

  /** Likewise for the rows that pass a filter. */
  public static void visit(
      FileInput input, TableSchema schema, SourceFilter filter, Consumer<BinaryRowData> visitor) {
    RowWriter mapped = new RowWriter(schema);
    for (ScanPiece scan :
        ScanPiece.plan(0, new FileScan(input, schema, filter, null, List.of(), input.name()))) {
      long[] count = {0};
      scan.piece()
          .visit(
              scan.mapping().wanted(),
              (own, mark) -> {
                if (count[0]++ >= scan.firstRow()) {
                  BinaryRowData row = scan.mapping().apply(own, mapped);
                  if (scan.window() == null || scan.window().holds(row)) {
                    visitor.accept(row);
                  }
                }
                return count[0] < scan.endRow();
              });
    }
  }
}
