package dev.tenon.operators.view;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.keyed.ChangeKeys;
import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.rows.RowJoiner;
import dev.tenon.operators.rows.RowView;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.util.function.Function;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Turns one side's changes into updates. A row whose null join key matches nothing is as good as
 * deleted, unless the join keeps it: then its side and its own key are added to the join key, so
 * that it meets no other row.
 */
record UpdateKeying(JoinSides sides, JoinSide side) implements ChangeKeys<RowUpdate> {
  @Override
  public TypeInformation<RowUpdate> type() {
    return RowUpdate.TYPE;
  }

  @Override
  public Function<Change, @Nullable RowUpdate> open() {
    return new Keys()::update;
  }

  private final class Keys {
    private final TableSchema table = sides.table(side);
    private final KeyEncoder joinKey = sides.joinKey(side);
    private final @Nullable KeyEncoder rowKey =
        sides.hasKey(side) ? KeyEncoder.of(table, table.keyPositions()) : null;
    private final RowJoiner joiner = new RowJoiner(sides.layout());
    private final RowView view = new RowView(table.width());
    private final KeyBuffer buffer = new KeyBuffer();

    RowUpdate update(Change change) {
      BinaryRowData row = view.of(change.row());
      EncodedKey identity = rowKey == null ? position(change) : EncodedKey.of(rowKey, row, buffer);
      boolean present = change.kind() == Change.Kind.PUT;
      if (present && sides.how().keepsUnmatchedRight()) {
        // A value that its shared column cannot hold is refused here, before it is stored.
        joiner.join(side == JoinSide.LEFT ? row : null, side == JoinSide.LEFT ? null : row);
      }
      buffer.clear();
      if (!joinKey.encode(row, buffer) && !sides.spec().nullsEqual()) {
        buffer.putByte(side.ordinal());
        buffer.putBytes(identity.bytes(), 0, identity.bytes().length);
        present &= sides.keepsUnmatched(side);
      }
      return new RowUpdate(
          new EncodedKey(buffer.toBytes()),
          identity,
          present ? change.row() : null,
          RowUpdate.STAYS);
    }

    private EncodedKey position(Change change) {
      buffer.clear();
      buffer.putShortest(change.partition());
      buffer.putShortest(change.offset());
      return new EncodedKey(buffer.toBytes());
    }
  }
}
