package dev.tenon;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.nio.charset.StandardCharsets;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;

/** Keys changes by the values of some columns. */
record ByColumns(int width, KeyEncoder encoder) implements KeySelector<Change, String> {
  ByColumns(TableSchema schema, int[] positions) {
    this(schema.width(), KeyEncoder.of(schema, positions));
  }

  /** The puts and deletes, keyed. */
  KeyedStream<Change, String> partition(LiveStep step, DataStream<Change> changes) {
    return step.chain(
            "keys", changes, changes.filter(change -> change.kind() != Change.Kind.LOADED))
        .keyBy(this, Types.STRING);
  }

  /** One character for each byte of the key, since an array cannot be a Flink key. */
  @Override
  public String getKey(Change change) {
    KeyBuffer key = new KeyBuffer();
    encoder.encode(Rows.wrap(change.row(), width), key);
    return new String(key.array(), 0, key.length(), StandardCharsets.ISO_8859_1);
  }
}
