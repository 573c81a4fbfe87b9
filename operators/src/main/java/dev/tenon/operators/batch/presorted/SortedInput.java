package dev.tenon.operators.batch.presorted;

import dev.tenon.operators.batch.Block;
import dev.tenon.operators.batch.RowKey;
import dev.tenon.operators.batch.Scan;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A scan that is taken to be in the order of a key.
 *
 * @param number which input its blocks are said to be from
 * @param key also called without having been opened, and then counts nothing. The leading bytes
 *     that pick a row's task pick its range
 * @param ignoredBytes how many bytes at the start of each key have no say in its range
 */
public record SortedInput(int number, Scan scan, RowKey key, int ignoredBytes)
    implements Serializable {
  /** What picks the current row's range, or null if nothing does. */
  byte @Nullable [] rangeKey(Block.Cursor row, KeyBuffer buffer) {
    buffer.clear();
    int length = key.write(row, buffer);
    return length < 0 ? null : Arrays.copyOfRange(buffer.array(), ignoredBytes, length);
  }

  Block.Cursor rows(Block block) {
    return block.ofInput(number).cursor(scan.schema().width());
  }
}
