package dev.tenon.operators.batch;

import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.schemas.TableSchema;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/**
 * Some columns of a table as rows of their own, so that rules can read them without the other
 * columns being packed.
 */
public record KeyColumns(TableSchema schema, int[] positions) implements Serializable {
  private static final byte[] NO_PREFIX = {};

  /** A column may be named more than once. */
  public static KeyColumns of(TableSchema table, int... wanted) {
    int[] positions = Arrays.stream(wanted).distinct().toArray();
    return new KeyColumns(
        TableSchema.of(table.label(), Arrays.stream(positions).mapToObj(table::column).toList()),
        positions);
  }

  /** Where some of the table's columns are among these. */
  public int[] placesOf(int... wanted) {
    List<Integer> own = Arrays.stream(positions).boxed().toList();
    return Arrays.stream(wanted).map(own::indexOf).toArray();
  }

  public Block.Cursor rows(ColumnBatch table) {
    return Block.of(0, table.select(positions), NO_PREFIX, 0).cursor();
  }
}
