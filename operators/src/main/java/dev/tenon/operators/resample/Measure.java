package dev.tenon.operators.resample;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Resample;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.Family;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate, checked against the table that it reads.
 *
 * @param position its input column, or -1 for {@code count(*)}
 * @param values reads that column
 */
record Measure(
    Resample.Statistic statistic, int position, Comparison.@Nullable Reader values, Column result)
    implements Serializable {

  static Measure of(TableSchema table, Resample.Aggregate aggregate) {
    Resample.Statistic statistic = aggregate.statistic();
    String name = aggregate.name();
    if (aggregate.column() == null) {
      if (statistic != Resample.Statistic.COUNT) {
        throw new UserException(
            "%s needs a column; only count takes *".formatted(Choices.spell(statistic)));
      }
      return new Measure(statistic, -1, null, Column.of(name, new BigIntType()));
    }
    ColumnRef input =
        new ColumnRef(
            table,
            table.position(aggregate.column(), "take the " + Choices.spell(statistic) + " of"));
    Column result =
        switch (statistic) {
          case COUNT -> Column.of(name, new BigIntType());
          case SUM, MEAN -> Column.of(name, totalType(input, statistic));
          case MIN, MAX, FIRST, LAST -> input.column().named(name).nullable();
        };
    return new Measure(
        statistic, input.position(), new Comparison(List.of(input), null).reader(0), result);
  }

  private static LogicalType totalType(ColumnRef input, Resample.Statistic statistic) {
    Column column = input.column();
    Family.require(input, "take the " + Choices.spell(statistic) + " of", "numbers", Family.NUMBER);
    if (statistic == Resample.Statistic.SUM
        && column.type().is(LogicalTypeFamily.INTEGER_NUMERIC)) {
      return new BigIntType();
    }
    return statistic == Resample.Statistic.SUM && column.type() instanceof DecimalType decimal
        ? new DecimalType(DecimalType.MAX_PRECISION, decimal.getScale())
        : new DoubleType();
  }

  @Nullable Object read(RowData row) {
    return requireNonNull(values).read(row);
  }

  /** Makes accumulators for use by one thread. */
  Supplier<Accumulator> accumulators() {
    return switch (statistic) {
      case COUNT -> () -> new Count(values);
      case SUM, MEAN -> () -> new Total(this);
      case MIN, MAX, FIRST, LAST -> {
        Pick.Scratch scratch =
            new Pick.Scratch(
                new KeyBuffer(), new RowWriter(TableSchema.of(result.name(), List.of(result))));
        yield () -> new Pick(this, scratch);
      }
    };
  }
}
