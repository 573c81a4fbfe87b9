package dev.tenon.operators.view;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.util.Arrays;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Reads the keys of a view's rows, and makes its deletes. */
final class ViewChanges {
  private final int width;
  private final int[] keyColumns;
  private final KeyEncoder encoder;
  private final RowWriter writer;
  private final KeyBuffer buffer = new KeyBuffer();

  ViewChanges(TableSchema view) {
    width = view.width();
    keyColumns = Arrays.stream(view.keyPositions()).sorted().toArray();
    encoder = KeyEncoder.of(view, view.keyPositions());
    writer = new RowWriter(view);
  }

  Key key(byte[] row) {
    return Key.of(encoder, Rows.wrap(row, width), buffer);
  }

  Change delete(byte[] row) {
    BinaryRowData whole = Rows.wrap(row, width);
    writer.start();
    for (int column : keyColumns) {
      writer.copy(column, whole, column);
    }
    return Change.delete(writer.toBytes());
  }
}
