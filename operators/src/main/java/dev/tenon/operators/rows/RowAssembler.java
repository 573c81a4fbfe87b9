package dev.tenon.operators.rows;

import dev.tenon.schemas.TableSchema;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Shows rows of a batch that has some of a table's columns as rows of that table. */
public final class RowAssembler {
  private final RowWriter writer;
  private final int[] fields;

  /** Takes the place in the table of each column of a batch. The other fields are null. */
  public RowAssembler(TableSchema table, int[] fields) {
    this.writer = new RowWriter(table);
    this.fields = fields;
  }

  /** The row, which is valid until the next call. */
  public BinaryRowData row(ColumnBatch batch, int row) {
    writer.start();
    for (int column = 0; column < fields.length; column++) {
      writer.copy(fields[column], batch.vector(column), row);
    }
    return writer.finish();
  }
}
