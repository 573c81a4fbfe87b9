package dev.tenon.operators.batch;

import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.IOException;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Turns the versions of a keyed table's rows into the table as it stands after the last. */
public final class LastVersions {
  private LastVersions() {}

  /**
   * The last row of each key: by the table's time if it has one, and then by position. A row
   * without a time is older than any that has one. Null keys are equal. Rows keep their positions.
   */
  public static BatchTable perKey(String name, BatchTable table) {
    TableSchema schema = table.schema();
    KeyEncoder keys = KeyEncoder.of(schema, schema.keyPositions());
    KeyEncoder times =
        KeyEncoder.of(
            schema,
            schema.time() == null
                ? new int[0]
                : new int[] {schema.position(schema.time(), "take the time from")});
    RowKey keyThenTime =
        (row, key) -> {
          keys.encode(row.row(), key);
          int keyLength = key.length();
          key.putByte(1);
          if (!times.encode(row.row(), key)) {
            key.array()[keyLength] = 0;
          }
          // The sweep reads this from the end, to tell the key from the time.
          key.putLong(keyLength);
          return keyLength;
        };
    int width = schema.width();
    DataStream<Block> blocks =
        Sorting.sweep(
            name + ": latest",
            Shuffle.byHash(name, table, keyThenTime),
            (sorted, task) -> keepLast(sorted, task.output(), width));
    return new BatchTable(name, schema, blocks, false, table.size());
  }

  private static void keepLast(KeyedRows sorted, BlockOutput output, int width) throws IOException {
    BinaryRowData fields = new BinaryRowData(width);
    KeyedRow last = new KeyedRow();
    KeyedRow row = sorted.next();
    while (row != null) {
      last.copyFrom(row);
      row = sorted.next();
      int keyLength =
          (int) KeyBytes.word(last.bytes(), last.positionOffset() - Long.BYTES, Long.BYTES);
      if (row == null || !row.sharesKeyPrefix(last, keyLength)) {
        output.add(last, last.row(fields));
      }
    }
  }
}
