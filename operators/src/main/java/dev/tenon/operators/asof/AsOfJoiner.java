package dev.tenon.operators.asof;

import dev.tenon.operators.rows.FieldCopier;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.layout.ColumnPlacement;
import dev.tenon.schemas.layout.JoinLayout;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** Puts a left row together with its match at each horizon. */
final class AsOfJoiner {
  private final RowWriter writer;
  private final FieldCopier left;
  private final FieldCopier[] rights;
  private final boolean keepsUnmatched;
  private boolean matched;

  AsOfJoiner(BoundAsOf join) {
    JoinLayout layout = join.layout();
    int leftWidth = layout.left().width();
    int width = (layout.schema().width() - leftWidth) / join.matchCount();
    writer = new RowWriter(layout.schema());
    left = copier(layout, layout.left(), 0, leftWidth, JoinLayout.Origin::left);
    rights = new FieldCopier[join.matchCount()];
    Arrays.setAll(
        rights,
        i ->
            copier(layout, layout.right(), leftWidth + i * width, width, JoinLayout.Origin::right));
    keepsUnmatched = join.spec().how().keepsUnmatchedLeft();
  }

  private static FieldCopier copier(
      JoinLayout layout,
      TableSchema side,
      int first,
      int count,
      ToIntFunction<JoinLayout.Origin> field) {
    List<Integer> to = IntStream.range(first, first + count).boxed().toList();
    List<Integer> from =
        to.stream().map(column -> field.applyAsInt(layout.origins().get(column))).toList();
    return new FieldCopier(side, new ColumnPlacement(from, to), layout.schema(), layout.zone());
  }

  void start(BinaryRowData leftRow) {
    writer.start();
    left.copy(leftRow, writer);
    matched = false;
  }

  /** Matches must come in the order of their horizons. */
  void add(int horizon, BinaryRowData match) {
    rights[horizon].copy(match, writer);
    matched = true;
  }

  boolean hasMatch() {
    return matched;
  }

  /** The row so far, valid until the next start. */
  BinaryRowData row() {
    return writer.finish();
  }

  /** The result, or null if the join drops the row. */
  @Nullable BinaryRowData finish() {
    return matched || keepsUnmatched ? row() : null;
  }
}
