package dev.tenon.operators.equi;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.block.RowCollector;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.FieldStorage;
import dev.tenon.operators.rows.RowAssembler;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.layout.JoinLayout;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.Conversion;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Puts the {@linkplain JoinInput#shown shown} columns of two sides together as the result's. */
final class ResultColumns {
  /** Where one side has a column of the result, and how its values become the result's. */
  private record Source(int index, UnaryOperator<ColumnBatch> widening) {}

  private final TableSchema result;
  private final @Nullable Source[] ofLeft;
  private final @Nullable Source[] ofRight;

  ResultColumns(JoinLayout layout) {
    result = layout.schema();
    ofLeft = sources(layout, JoinSide.LEFT);
    ofRight = sources(layout, JoinSide.RIGHT);
  }

  private static @Nullable Source[] sources(JoinLayout layout, JoinSide side) {
    TableSchema table = side.of(layout.left(), layout.right());
    @Nullable Source[] sources = new Source[layout.origins().size()];
    for (int column = 0, index = 0; column < sources.length; column++) {
      JoinLayout.Origin origin = layout.origins().get(column);
      int position = side.of(origin.left(), origin.right());
      if (position != JoinLayout.Origin.NONE) {
        sources[column] =
            new Source(
                index++, widening(table, position, layout.schema().column(column), layout.zone()));
      }
    }
    return sources;
  }

  /** A key that both sides share may have a wider type than either. */
  private static UnaryOperator<ColumnBatch> widening(
      TableSchema table, int position, Column target, @Nullable ZoneId zone) {
    Conversion conversion = Conversion.between(new ColumnRef(table, position), target, zone);
    if (conversion == null) {
      return UnaryOperator.identity();
    }
    RowAssembler rows = new RowAssembler(table, new int[] {position});
    TableSchema alone = TableSchema.of(table.label(), List.of(target));
    RowWriter writer = new RowWriter(alone);
    RowCollector widened = new RowCollector(alone);
    return values -> {
      for (int row = 0; row < values.rowCount(); row++) {
        writer.start();
        writer.set(0, conversion.apply(rows.row(values, row)));
        widened.add(writer.finish());
      }
      return widened.take();
    };
  }

  /** The columns of a missing side are null. */
  ColumnBatch of(@Nullable ColumnBatch left, @Nullable ColumnBatch right) {
    int count = requireNonNull(left != null ? left : right).rowCount();
    Map<FieldStorage, ColumnVector> nulls = new EnumMap<>(FieldStorage.class);
    List<ColumnVector> vectors = new ArrayList<>();
    for (int column = 0; column < ofLeft.length; column++) {
      boolean fromLeft = left != null && ofLeft[column] != null;
      ColumnBatch rows = fromLeft ? left : right;
      Source source = fromLeft ? ofLeft[column] : ofRight[column];
      vectors.add(
          rows == null || source == null
              ? nulls.computeIfAbsent(
                  FieldStorage.of(result.column(column)),
                  storage -> ColumnVector.ofNulls(storage, count))
              : source
                  .widening
                  .apply(new ColumnBatch(count, List.of(rows.vector(source.index))))
                  .vector(0));
    }
    return new ColumnBatch(count, vectors);
  }
}
