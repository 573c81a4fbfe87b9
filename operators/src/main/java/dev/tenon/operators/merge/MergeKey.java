package dev.tenon.operators.merge;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.KeyReader;
import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.shuffle.SortKeys;
import dev.tenon.operators.rows.Tallies;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.values.KeyEncoder;
import java.util.List;

/**
 * The sort key of a merge, which is also the position in its result. A key with a null matches
 * nothing, so it is made unique with the input's number and the row's position.
 */
record MergeKey(List<TableSchema> inputs, List<KeyEncoder> encoders, JoinKind how)
    implements SortKeys {
  @Override
  public KeyedBatch keyed(Block block) {
    KeyVector keys = reader(block, false).read(block.columns());
    boolean keepsNulls = how != JoinKind.INNER || inputs.size() == 1;
    if (keepsNulls && keys.hasAbsent(block.rowCount())) {
      keys = withNulls(block, keys);
    }
    return new KeyedBatch(block.input(), List.of(keys), block.columns());
  }

  private KeyVector withNulls(Block block, KeyVector complete) {
    KeyVector all = reader(block, true).read(block.columns());
    KeyVector positions = block.positions();
    return KeyVector.of(
        block.rowCount(),
        (row, key) -> {
          all.appendTo(row, key);
          if (complete.isAbsent(row)) {
            key.putShortest(block.input());
            positions.appendTo(row, key);
          }
          return true;
        });
  }

  private KeyReader reader(Block block, boolean nullsEqual) {
    return new KeyReader(inputs.get(block.input()), encoders.get(block.input()), nullsEqual);
  }

  @Override
  public KeyedBatch admit(Block block, KeyedBatch keyed, Tallies tallies) {
    return keyed.withoutAbsent();
  }
}
