package dev.tenon.operators.merge;

import dev.tenon.operators.batch.Block;
import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.RowKey;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.util.List;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * The sort key of a merge: the input's number, then the key. A key with a null matches nothing, so
 * it is made unique with the input's number and the row's position.
 */
final class MergeKey implements RowKey {
  static final int INPUT_BYTES = 2;

  private static final long serialVersionUID = 1L;

  private final KeyEncoder[] encoders;
  private final JoinKind how;

  MergeKey(List<KeyEncoder> encoders, JoinKind how) {
    this.encoders = encoders.toArray(KeyEncoder[]::new);
    this.how = how;
  }

  static int input(KeyedRow row) {
    return ((row.bytes()[row.keyOffset()] & 0xff) << 8) | (row.bytes()[row.keyOffset() + 1] & 0xff);
  }

  @Override
  public int write(Block.Cursor row, KeyBuffer key) {
    key.putByte(row.input() >> 8);
    key.putByte(row.input());
    if (!encoders[row.input()].encode(row.row(), key)) {
      if (how == JoinKind.INNER && encoders.length > 1) {
        return DROP;
      }
      key.putShortest(row.input());
      row.appendPosition(key);
    }
    return key.length();
  }

  @Override
  public Cargo cargo() {
    return Cargo.ROW;
  }

  String describe(int input, BinaryRowData row) {
    return encoders[input].describe(row);
  }
}
