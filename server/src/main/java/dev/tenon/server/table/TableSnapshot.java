package dev.tenon.server.table;

import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table's rows at one moment, by slot. An empty slot's row is null. */
public record TableSnapshot(TableSchema schema, byte[][] keys, byte[] @Nullable [] rows) {
  private record Placed(byte[] sortKey, byte[] row) {}

  /** All rows that a query admits, in its order. */
  public List<byte[]> select(RowQuery query) {
    RowCells cells = new RowCells(schema);
    KeyBuffer key = new KeyBuffer();
    List<Placed> selected = new ArrayList<>();
    for (int slot = 0; slot < rows.length; slot++) {
      byte[] row = rows[slot];
      if (row != null && query.admits(cells.at(row))) {
        query.sortKey(cells, keys[slot], key);
        selected.add(new Placed(key.toBytes(), row));
      }
    }
    selected.sort(Comparator.comparing(Placed::sortKey, Arrays::compareUnsigned));
    return selected.stream().map(Placed::row).toList();
  }
}
