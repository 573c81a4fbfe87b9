package dev.tenon.operators.asof.ordered;

import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.series.PointColumn;
import dev.tenon.operators.series.PointReader;
import dev.tenon.operators.series.TimeJoin;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.Serializable;
import java.util.List;

/**
 * One side of the join.
 *
 * @param on the positions of the columns that the time is read from
 * @param by the positions of the key's columns
 */
public record OrderedInput(TableSchema schema, int[] on, PointReader time, int[] by, KeyEncoder key)
    implements Serializable {
  /**
   * The key and time of a batch's first row that has them, as a message shows them; otherwise
   * empty.
   */
  String describeFirst(TimedBatch batch) {
    RowWriter row = new RowWriter(schema);
    for (int index = 0; index < batch.size(); index++) {
      if (batch.times()[index] != PointColumn.NONE) {
        row.start();
        batch.rows().copyRow(index, row);
        return (by.length == 0 ? "" : key.describe(row.finish()) + " at ")
            + time.text(row.finish());
      }
    }
    return "";
  }

  public static OrderedInput of(TimeJoin.Input side, List<String> on, List<String> by) {
    TableSchema schema = side.schema();
    return new OrderedInput(
        schema,
        schema.positions(on, "join on"),
        side.time(),
        schema.positions(by, "match by"),
        side.key());
  }
}
