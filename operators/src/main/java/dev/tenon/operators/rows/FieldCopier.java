package dev.tenon.operators.rows;

import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.layout.ColumnPlacement;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.Conversion;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Objects;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** Copies some of an input's fields into a result row, widening those whose types differ. */
public final class FieldCopier {
  private final int[] from;
  private final int[] to;
  private final @Nullable Conversion[] conversions;
  private final boolean converts;

  /** Zoneless times that go to a column of instants are taken to be in {@code zone}. */
  public FieldCopier(
      TableSchema input, ColumnPlacement placement, TableSchema result, @Nullable ZoneId zone) {
    from = placement.from().stream().mapToInt(i -> i).toArray();
    to = placement.to().stream().mapToInt(i -> i).toArray();
    conversions = new Conversion[from.length];
    for (int i = 0; i < from.length; i++) {
      conversions[i] =
          Conversion.between(new ColumnRef(input, from[i]), result.column(to[i]), zone);
    }
    converts = Arrays.stream(conversions).anyMatch(Objects::nonNull);
  }

  /** Whether any value is changed on its way. */
  public boolean converts() {
    return converts;
  }

  public void copy(BinaryRowData row, RowWriter writer) {
    if (!converts) {
      writer.copy(to, row, from);
      return;
    }
    for (int i = 0; i < from.length; i++) {
      Conversion conversion = conversions[i];
      if (conversion == null) {
        writer.copy(to[i], row, from[i]);
      } else {
        writer.set(to[i], conversion.apply(row));
      }
    }
  }
}
