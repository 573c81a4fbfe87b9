package dev.tenon.operators.rows;

import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.layout.ColumnPlacement;
import dev.tenon.schemas.layout.JoinLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** Puts a left and a right row together as a {@link JoinLayout} says. */
public final class RowJoiner {
  private final RowWriter writer;
  private final FieldCopier left;
  private final FieldCopier rightBesideLeft;
  private final FieldCopier rightAlone;

  public RowJoiner(JoinLayout layout) {
    writer = new RowWriter(layout.schema());
    left = copier(layout, layout.left(), JoinLayout.Origin::left);
    rightAlone = copier(layout, layout.right(), JoinLayout.Origin::right);
    rightBesideLeft =
        copier(
            layout,
            layout.right(),
            origin ->
                origin.left() == JoinLayout.Origin.NONE ? origin.right() : JoinLayout.Origin.NONE);
  }

  private static FieldCopier copier(
      JoinLayout layout, TableSchema side, ToIntFunction<JoinLayout.Origin> field) {
    List<Integer> from = new ArrayList<>();
    List<Integer> to = new ArrayList<>();
    for (int column = 0; column < layout.origins().size(); column++) {
      int position = field.applyAsInt(layout.origins().get(column));
      if (position != JoinLayout.Origin.NONE) {
        from.add(position);
        to.add(column);
      }
    }
    return new FieldCopier(side, new ColumnPlacement(from, to), layout.schema(), layout.zone());
  }

  /** The joined row, valid until the next call. A missing side's columns are null. */
  public BinaryRowData join(@Nullable BinaryRowData leftRow, @Nullable BinaryRowData rightRow) {
    writer.start();
    if (leftRow != null) {
      left.copy(leftRow, writer);
    }
    if (rightRow != null) {
      (leftRow == null ? rightAlone : rightBesideLeft).copy(rightRow, writer);
    }
    return writer.finish();
  }
}
