package dev.tenon.operators.batch.block;

import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.schemas.TableSchema;
import java.util.List;

/** Gives batches the columns of another table, without touching their values. */
public final class BatchAligner {
  private final TableSchema table;
  private final int[] from;
  private final byte[] rest;
  private final ColumnVector[] repeated;

  /**
   * Aligns batches of one layout.
   *
   * @param from for each of the table's columns, that of a batch, or -1
   * @param rest a row of the table, whose values are repeated in the columns that a batch lacks
   */
  public BatchAligner(TableSchema table, int[] from, byte[] rest) {
    this.table = table;
    this.from = from;
    this.rest = rest;
    this.repeated = new ColumnVector[table.width()];
  }

  public ColumnBatch align(ColumnBatch batch) {
    int count = batch.rowCount();
    ColumnVector[] vectors = new ColumnVector[from.length];
    for (int column = 0; column < from.length; column++) {
      vectors[column] = from[column] < 0 ? repeated(column, count) : batch.vector(from[column]);
    }
    return new ColumnBatch(count, List.of(vectors));
  }

  private ColumnVector repeated(int column, int count) {
    if (repeated[column] == null || repeated[column].slots().length < count) {
      repeated[column] = Transposition.readColumn(table, column, rest, new int[count], count);
    }
    return repeated[column];
  }
}
