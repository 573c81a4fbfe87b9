package dev.tenon.operators.aggregate;

import dev.tenon.schemas.Choices;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.Aggregate;
import dev.tenon.schemas.spec.Aggregate.Statistic;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.TypeFamily;
import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/** One aggregate, checked against the table that it reads. */
record BoundAggregate(Statistic statistic, List<Operand> operands, Column result)
    implements Serializable {

  static BoundAggregate of(TableSchema table, Aggregate aggregate) {
    Statistic statistic = aggregate.statistic();
    String name = aggregate.name();
    String action = "take the " + Choices.spell(statistic) + " of";
    List<ColumnRef> inputs =
        aggregate.inputs().stream()
            .map(column -> new ColumnRef(table, table.position(column, action)))
            .toList();
    Column result =
        switch (statistic) {
          case COUNT -> Column.of(name, new BigIntType());
          case SUM, MEAN, WMEAN -> {
            inputs.forEach(
                input -> TypeFamily.require(input, action, "numbers", TypeFamily.NUMBER));
            yield Column.of(
                name,
                statistic == Statistic.SUM
                    ? sumType(inputs.get(0).column().type())
                    : new DoubleType());
          }
          case MIN, MAX, FIRST, LAST -> inputs.get(0).column().named(name).nullable();
        };
    return new BoundAggregate(statistic, inputs.stream().map(Operand::of).toList(), result);
  }

  private static LogicalType sumType(LogicalType terms) {
    if (terms.is(LogicalTypeFamily.INTEGER_NUMERIC)) {
      return new BigIntType();
    }
    return terms instanceof DecimalType decimal
        ? new DecimalType(DecimalType.MAX_PRECISION, decimal.getScale())
        : new DoubleType();
  }

  /** Whether its result is the value of one of the rows. */
  boolean choosesRow() {
    return switch (statistic) {
      case COUNT, SUM, MEAN, WMEAN -> false;
      case MIN, MAX, FIRST, LAST -> true;
    };
  }

  /**
   * Makes accumulators for use by one thread. Counts and sums have one form for all uses.
   *
   * @param picks gives this use's form of the aggregates that choose a row
   */
  <T> Supplier<T> accumulators(
      Function<InvertibleAccumulator, T> invertible, Function<ExtremumOrder, T> picks) {
    return switch (statistic) {
      case COUNT -> () -> invertible.apply(new Count(operands.isEmpty() ? null : operands.get(0)));
      case SUM, MEAN -> () -> invertible.apply(new Total(this));
      case WMEAN -> () -> invertible.apply(new WeightedMean(operands.get(0), operands.get(1)));
      case MIN, MAX, FIRST, LAST -> {
        ExtremumOrder ranking = new ExtremumOrder(this);
        yield () -> picks.apply(ranking);
      }
    };
  }
}
