package dev.tenon.operators.aggregate;

import dev.tenon.schemas.spec.Aggregate;
import dev.tenon.schemas.values.ValuePrinter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.DoubleType;

/** Every aggregate of a value x and its weight w, worked out the slow way. */
public final class NaiveAggregates {
  /** The aggregates that {@link #of} gives. */
  public static final List<Aggregate> ALL =
      calls(
          "count(*)",
          "count(x)",
          "sum(x)",
          "mean(x)",
          "wmean(x, w)",
          "min(x)",
          "max(x)",
          "first(x)",
          "last(x)");

  private static final MathContext BEYOND_ANY_TIE = new MathContext(800);

  /** A row's two DOUBLE columns. Either may be null. */
  public record Weighted(Double x, Double w) {
    /** Mostly prices and sizes; the wilder, the more values of all sizes and those not finite. */
    public static Weighted random(Random random, double wildness) {
      return new Weighted(
          number(random, wildness, 70 + random.nextInt(100) / 100.0),
          number(random, wildness, random.nextInt(6) - 1));
    }

    private static Double number(Random random, double wildness, double usual) {
      if (random.nextInt(10) == 0) {
        return null;
      }
      if (random.nextDouble() >= wildness) {
        return usual;
      }
      return switch (random.nextInt(40)) {
        case 0 -> Double.NaN;
        case 1 -> Double.POSITIVE_INFINITY;
        case 2 -> Double.NEGATIVE_INFINITY;
        case 3 -> Math.scalb(random.nextGaussian(), 1000 + random.nextInt(20));
        case 4 -> Double.MIN_VALUE * (1 + random.nextInt(9));
        default -> Math.scalb(random.nextGaussian(), random.nextInt(160) - 80);
      };
    }

    @Override
    public String toString() {
      return print(x) + "," + print(w);
    }
  }

  private NaiveAggregates() {}

  /** Aggregates that are named by their own text. */
  public static List<Aggregate> calls(String... calls) {
    return Stream.of(calls).map(call -> Aggregate.parse(call, call)).toList();
  }

  /** {@link #ALL} of rows that are in order, with commas between. */
  public static String of(List<Weighted> rows) {
    List<Double> values = rows.stream().map(Weighted::x).filter(Objects::nonNull).toList();
    String counts = rows.size() + "," + values.size() + ",";
    if (values.isEmpty()) {
      return counts + ",,,,,,";
    }
    List<Weighted> plain = values.stream().map(x -> new Weighted(x, 1.0)).toList();
    List<Weighted> weighted = rows.stream().filter(row -> row.x != null && row.w != null).toList();
    return counts
        + Stream.of(
                ratio(plain, List.of(1.0)),
                ratio(plain, plain.stream().map(Weighted::w).toList()),
                ratio(weighted, weighted.stream().map(Weighted::w).toList()),
                Collections.min(values),
                Collections.max(values),
                values.get(0),
                values.get(values.size() - 1))
            .map(NaiveAggregates::print)
            .collect(Collectors.joining(","));
  }

  private static Double ratio(List<Weighted> factors, List<Double> divisors) {
    if (!divisors.stream().allMatch(Double::isFinite)) {
      return Double.NaN;
    }
    BigDecimal below =
        divisors.stream().map(BigDecimal::new).reduce(BigDecimal.ZERO, BigDecimal::add);
    if (below.signum() == 0) {
      return null;
    }
    BigDecimal above = BigDecimal.ZERO;
    double nonFinite = 0;
    for (Weighted row : factors) {
      if (Double.isFinite(row.x)) {
        above = above.add(new BigDecimal(row.x).multiply(new BigDecimal(row.w)));
      } else {
        nonFinite += row.x * row.w;
      }
    }
    return Double.isFinite(nonFinite)
        ? above.divide(below, BEYOND_ANY_TIE).doubleValue() + 0.0
        : nonFinite * below.signum();
  }

  private static String print(Double value) {
    return value == null ? "" : ValuePrinter.print(value, new DoubleType());
  }
}
