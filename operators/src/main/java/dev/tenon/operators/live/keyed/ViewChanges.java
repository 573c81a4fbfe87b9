package dev.tenon.operators.live.keyed;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.RowView;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.util.Arrays;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Reads the keys of a view's rows, and makes its deletes. */
public final class ViewChanges {
  private final RowView rows;
  private final int[] keyColumns;
  private final KeyEncoder encoder;
  private final RowWriter writer;
  private final KeyBuffer buffer = new KeyBuffer();

  public ViewChanges(TableSchema view) {
    rows = new RowView(view.width());
    keyColumns = Arrays.stream(view.keyPositions()).sorted().toArray();
    encoder = KeyEncoder.of(view, view.keyPositions());
    writer = new RowWriter(view);
  }

  public EncodedKey key(byte[] row) {
    return EncodedKey.of(encoder, rows.of(row), buffer);
  }

  public Change delete(byte[] row) {
    BinaryRowData whole = rows.of(row);
    writer.start();
    for (int column : keyColumns) {
      writer.copy(column, whole, column);
    }
    return Change.delete(writer.toBytes());
  }
}
