package dev.tenon.operators.batch.sort;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.KeyReader;
import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.shuffle.SortKeys;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyEncoder;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Turns the versions of a keyed table's rows into the table as it stands after the last. */
public final class LastVersions {
  private LastVersions() {}

  /**
   * The last row of each key: by the table's time if it has one, and then by position. A row
   * without a time is older than any that has one. Null keys are equal. Rows keep their positions.
   */
  public static BatchTable perKey(String name, BatchTable table) {
    TableSchema schema = table.schema();
    KeyReader keys = KeyReader.of(schema, schema.keyPositions());
    KeyEncoder times =
        KeyEncoder.of(
            schema,
            schema.time() == null
                ? new int[0]
                : new int[] {schema.position(schema.time(), "take the time from")});
    SortKeys keyThenTime =
        block ->
            KeyedBatch.of(block, keys.read(block.columns()), times(schema, times, block.columns()));
    DataStream<Block> blocks =
        new Sorting(name + ": latest", schema, KeyEnds.LAST).byHash(table, keyThenTime);
    return new BatchTable(name, schema, blocks, false, table.size());
  }

  private static KeyVector times(TableSchema table, KeyEncoder time, ColumnBatch batch) {
    KeyVector times = new KeyReader(table, time, false).read(batch);
    return KeyVector.of(
        batch.rowCount(),
        (row, key) -> {
          key.putByte(times.isAbsent(row) ? 0 : 1);
          times.appendTo(row, key);
          return true;
        });
  }
}
