package dev.tenon.operators.live;

import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.nio.charset.StandardCharsets;
import org.apache.flink.api.java.functions.KeySelector;

/** Keys changes by the values of some columns. */
public record ByColumns(int width, KeyEncoder encoder) implements KeySelector<Change, String> {
  public ByColumns(TableSchema schema, int[] positions) {
    this(schema.width(), KeyEncoder.of(schema, positions));
  }

  /** One character for each byte of the key, since an array cannot be a Flink key. */
  @Override
  public String getKey(Change change) {
    KeyBuffer key = new KeyBuffer();
    encoder.encode(Rows.wrap(change.row(), width), key);
    return new String(key.array(), 0, key.length(), StandardCharsets.ISO_8859_1);
  }
}
