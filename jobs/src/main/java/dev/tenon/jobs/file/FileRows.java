package dev.tenon.jobs.file;

import dev.tenon.jobs.file.read.ScanPiece;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.TableSchema;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;

/** Reads an input's rows in order in this process, for a command that runs no job. */
public final class FileRows {
  private FileRows() {}

  /**
   * Shows each row, as a row of the schema that the input gave. A {@link UserException} from the
   * visitor gets the row's place in its file.
   */
  public static void visit(FileInput input, TableSchema schema, Consumer<RowData> visitor) {
    RowWriter mapped = new RowWriter(schema);
    for (ScanPiece scan :
        ScanPiece.plan(
            0, new FileScan(input, schema, SourceFilter.NONE, null, List.of(), input.name()))) {
      scan.piece()
          .visit(
              scan.mapping().wanted(),
              (row, mark) -> {
                visitor.accept(scan.mapping().apply(row, mapped));
                return true;
              });
    }
  }
}
