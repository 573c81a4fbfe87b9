package dev.tenon.operators.rows;

import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.layout.JoinLayout;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.Conversion;
import java.util.function.ToIntFunction;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** Puts a left and a right row together as a {@link JoinLayout} says. */
public final class RowJoiner {
  private final RowWriter writer;
  private final Side left;
  private final Side right;

  /** For each result column, its position on one side and any conversion that it needs. */
  private record Side(int[] fields, @Nullable Conversion[] conversions) {
    static Side of(JoinLayout layout, TableSchema table, ToIntFunction<JoinLayout.Origin> field) {
      int[] fields = layout.origins().stream().mapToInt(field).toArray();
      @Nullable Conversion[] conversions = new Conversion[fields.length];
      for (int i = 0; i < fields.length; i++) {
        if (fields[i] != JoinLayout.Origin.NONE) {
          conversions[i] =
              Conversion.between(
                  new ColumnRef(table, fields[i]), layout.schema().column(i), layout.zone());
        }
      }
      return new Side(fields, conversions);
    }

    boolean write(int column, @Nullable BinaryRowData row, RowWriter writer) {
      if (row == null || fields[column] == JoinLayout.Origin.NONE) {
        return false;
      }
      Conversion conversion = conversions[column];
      if (conversion == null) {
        writer.copy(column, row, fields[column]);
      } else {
        writer.set(column, conversion.apply(row));
      }
      return true;
    }
  }

  public RowJoiner(JoinLayout layout) {
    writer = new RowWriter(layout.schema());
    left = Side.of(layout, layout.left(), JoinLayout.Origin::left);
    right = Side.of(layout, layout.right(), JoinLayout.Origin::right);
  }

  /** The joined row, valid until the next call. A missing side's columns are null. */
  public BinaryRowData join(@Nullable BinaryRowData leftRow, @Nullable BinaryRowData rightRow) {
    writer.start();
    for (int column = 0; column < left.fields.length; column++) {
      if (!left.write(column, leftRow, writer)) {
        right.write(column, rightRow, writer);
      }
    }
    return writer.finish();
  }
}
