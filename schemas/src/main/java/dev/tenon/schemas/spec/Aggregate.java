package dev.tenon.schemas.spec;

import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import java.io.Serializable;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One column that is computed from many rows, such as {@code vwap = wmean(px, size)}.
 *
 * @param inputs the columns that it reads: none for {@code count(*)}, the value and the weight for
 *     {@code wmean}, and otherwise one
 */
public record Aggregate(String name, Statistic statistic, List<String> inputs)
    implements Serializable {
  private static final Pattern CALL =
      Pattern.compile("\\s*(\\w+)\\s*\\((.*)\\)\\s*", Pattern.DOTALL);
  private static final String COLUMN = "\\s*(?:`(.+?)`|(\\S.*?))\\s*";
  private static final Pattern ONE_COLUMN = Pattern.compile(COLUMN);
  private static final Pattern TWO_COLUMNS = Pattern.compile(COLUMN + "," + COLUMN);

  /** What is computed from the values. All skip nulls. */
  public enum Statistic {
    SUM,
    MEAN,
    /** The weighted mean. */
    WMEAN,
    MIN,
    MAX,
    COUNT,
    FIRST,
    LAST
  }

  public Aggregate {
    inputs = List.copyOf(inputs);
    if (statistic == Statistic.WMEAN && inputs.size() != 2) {
      throw new UserException("wmean needs a value and a weight")
          .hint("write it as in wmean(px, size)");
    }
    if (statistic != Statistic.WMEAN
        && inputs.size() != 1
        && !(statistic == Statistic.COUNT && inputs.isEmpty())) {
      throw new UserException(
          "%s needs one column; only count takes *".formatted(Choices.spell(statistic)));
    }
  }

  /** Reads a call such as {@code sum(size)}. A column's name may stand in backticks. */
  public static Aggregate parse(String name, String call) {
    Matcher parts = CALL.matcher(call);
    if (!parts.matches()) {
      throw new UserException(UserException.quote(call) + " is not an aggregate")
          .hint("write one such as mean(px)");
    }
    Statistic statistic =
        Choices.pick("an aggregate", parts.group(1), EnumSet.allOf(Statistic.class));
    return new Aggregate(name, statistic, columns(statistic, parts.group(2)));
  }

  private static List<String> columns(Statistic statistic, String text) {
    Matcher two = TWO_COLUMNS.matcher(text);
    if (statistic == Statistic.WMEAN && two.matches()) {
      return List.of(column(two, 1), column(two, 3));
    }
    Matcher one = ONE_COLUMN.matcher(text);
    return one.matches() && !"*".equals(one.group(2)) ? List.of(column(one, 1)) : List.of();
  }

  private static String column(Matcher match, int group) {
    return Objects.toString(match.group(group), match.group(group + 1));
  }

  /** Other aggregates, and then this one. */
  List<Aggregate> after(List<Aggregate> others) {
    return Stream.concat(others.stream(), Stream.of(this)).toList();
  }

  /** As in {@code wmean(px, size)}. Checkpoints hold this text. */
  public String call() {
    return "%s(%s)"
        .formatted(Choices.spell(statistic), inputs.isEmpty() ? "*" : String.join(", ", inputs));
  }
}
