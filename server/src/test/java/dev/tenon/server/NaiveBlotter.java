package dev.tenon.server;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table of {@code id, ric, bid} that is filtered and sorted whole, with plain Java values. */
public final class NaiveBlotter {
  public static final List<String> COLUMNS = List.of("id", "ric", "bid");

  private static final List<String> RICS =
      List.of("", "A", "AB", "ab", "B", "é", "a long name 1", "a long name 2");
  private static final List<Condition> CONDITIONS =
      List.of(
          new Condition("id", ">=0.5", line -> line.id() >= 1),
          new Condition("id", "-20..60", line -> line.id() >= -20 && line.id() <= 60),
          new Condition("ric", "b", line -> line.ric() != null && line.ric().matches(".*[bB].*")),
          new Condition("ric", "!=A|null", line -> line.ric() != null && !line.ric().equals("A")),
          new Condition("bid", "<0", line -> line.bid() != null && line.bid().signum() < 0),
          new Condition("bid", "null|0", line -> line.bid() == null || line.bid().signum() == 0));

  private final Map<Long, Line> lines = new HashMap<>();

  public record Line(long id, String ric, BigDecimal bid) {
    public List<String> cells() {
      return Arrays.asList(Long.toString(id), ric, bid == null ? null : bid.toPlainString());
    }
  }

  public record Condition(String column, String typed, Predicate<Line> meaning) {}

  public record By(String column, boolean descending) {
    Comparator<Line> order() {
      return switch (column) {
        case "id" -> by(Line::id);
        case "ric" -> by(Line::ric);
        default -> by(Line::bid);
      };
    }

    private <T extends Comparable<T>> Comparator<Line> by(Function<Line, T> value) {
      Comparator<T> direction = descending ? Comparator.reverseOrder() : Comparator.naturalOrder();
      return Comparator.comparing(value, Comparator.nullsLast(direction));
    }
  }

  public record View(List<By> sort, List<Condition> filters) {
    public static View any(Random random) {
      return new View(
          Stream.generate(() -> new By(COLUMNS.get(random.nextInt(3)), random.nextBoolean()))
              .limit(random.nextInt(3))
              .toList(),
          IntStream.range(0, 3)
              .filter(column -> random.nextInt(4) == 0)
              .mapToObj(column -> CONDITIONS.get(2 * column + random.nextInt(2)))
              .toList());
    }
  }

  /** Sets a row to random values, of which many are equal and some null. */
  public Line put(long id, Random random) {
    Line line =
        new Line(
            id,
            random.nextInt(8) == 0 ? null : RICS.get(random.nextInt(RICS.size())),
            random.nextInt(8) == 0 ? null : BigDecimal.valueOf(75L * random.nextInt(-9, 10), 2));
    lines.put(id, line);
    return line;
  }

  public void delete(long id) {
    lines.remove(id);
  }

  public List<List<String>> rows(View view) {
    Comparator<Line> order =
        Stream.concat(view.sort().stream(), Stream.of(new By("id", false)))
            .map(By::order)
            .reduce(Comparator::thenComparing)
            .orElseThrow();
    return lines.values().stream()
        .filter(line -> view.filters().stream().allMatch(filter -> filter.meaning().test(line)))
        .sorted(order)
        .map(Line::cells)
        .toList();
  }
}
