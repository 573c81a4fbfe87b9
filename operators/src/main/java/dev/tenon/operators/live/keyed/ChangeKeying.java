package dev.tenon.operators.live.keyed;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.util.function.Function;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * Keys changes by some of their columns.
 *
 * @param dropsNulls whether a change with a null in its key is of no use
 */
public record ChangeKeying(int width, KeyEncoder encoder, boolean dropsNulls)
    implements ChangeKeys<KeyedChange> {
  @Override
  public TypeInformation<KeyedChange> type() {
    return KeyedChange.TYPE;
  }

  @Override
  public Function<Change, @Nullable KeyedChange> open() {
    KeyBuffer buffer = new KeyBuffer();
    return change -> {
      buffer.clear();
      boolean complete = encoder.encode(Rows.wrap(change.row(), width), buffer);
      return complete || !dropsNulls
          ? new KeyedChange(new EncodedKey(buffer.toBytes()), change)
          : null;
    };
  }
}
