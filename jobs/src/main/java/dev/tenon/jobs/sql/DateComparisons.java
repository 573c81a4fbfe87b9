package dev.tenon.jobs.sql;

import dev.tenon.jobs.pipeline.SqlToken;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Lets SQL compare an instant with a date, which Flink cannot. As in a join, the date is its
 * midnight in the session's zone. The text says where the operands are, and the planner what they
 * are.
 */
public final class DateComparisons {
  private static final String[] NEVER_OPERANDS = {
    "SELECT", "DISTINCT", "WHERE", "HAVING", "ON", "BY", "AND", "OR", "NOT", "CASE", "WHEN", "THEN",
    "ELSE", "END", "IN", "BETWEEN", "ALL", "ANY", "SOME", "NULL", "ARRAY", "MAP", "MULTISET", "ROW"
  };

  private record Operand(int from, int to) {}

  private final SqlEdits text;
  private final List<List<Operand>> comparisons = new ArrayList<>();

  private DateComparisons(String sql) {
    text = new SqlEdits(sql);
    Map<Integer, Integer> longest = new HashMap<>();
    for (int start = 0; start < text.tokens().size(); start++) {
      int end = afterSum(start);
      if (end > start && longest.putIfAbsent(end, start) == null) {
        addComparison(new Operand(start, end));
      }
    }
  }

  /**
   * The SQL with a cast around each date that is compared with an instant.
   *
   * @param asQuery makes a query of the SQL
   */
  public static String mended(String sql, TableEnvironment planner, UnaryOperator<String> asQuery) {
    DateComparisons found = new DateComparisons(sql);
    if (found.comparisons.isEmpty()) {
      return sql;
    }
    // Equal texts get one number, so that an expression still equals its twin in GROUP BY.
    Map<String, Integer> numbers = new HashMap<>();
    for (List<Operand> operands : found.comparisons) {
      for (Operand operand : operands) {
        int number = numbers.computeIfAbsent(found.text(operand), text -> numbers.size());
        found.text.wrap(operand.from, operand.to, TypeProbe.NAME + "(" + number + ", ", ")");
      }
    }
    TypeProbe probe = TypeProbe.in(planner);
    try {
      planner.sqlQuery(asQuery.apply(found.text.edited()));
    } catch (RuntimeException refusedAgainIfTheSqlIsAtFault) {
      // The types that it found before that still count.
    }
    SqlEdits casts = new SqlEdits(sql);
    for (List<Operand> operands : found.comparisons) {
      Map<LogicalTypeRoot, List<Operand>> byType = new HashMap<>();
      for (Operand operand : operands) {
        LogicalType type = probe.type(numbers.getOrDefault(found.text(operand), -1));
        if (type != null) {
          byType.computeIfAbsent(type.getTypeRoot(), root -> new ArrayList<>()).add(operand);
        }
      }
      if (byType.containsKey(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE)) {
        byType
            .getOrDefault(LogicalTypeRoot.DATE, List.of())
            .forEach(date -> casts.wrap(date.from, date.to, "CAST(", " AS TIMESTAMP_LTZ(3))"));
      }
    }
    return casts.edited();
  }

  private String text(Operand operand) {
    return text.text(operand.from, operand.to);
  }

  private void addComparison(Operand first) {
    List<Operand> operands = new ArrayList<>(List.of(first));
    int at = text.is(first.to, "NOT") ? first.to + 1 : first.to;
    if (text.is(at, "=", "<", "<=", ">", ">=", "<>", "!=")) {
      addOperand(at + 1, operands);
    } else if (text.is(at, "BETWEEN")) {
      addOperand(addOperand(at + 1, operands) + 1, operands);
    } else if (text.is(at, "IN") && text.is(at + 1, "(")) {
      at++;
      do {
        at = addOperand(at + 1, operands);
      } while (text.is(at, ","));
    }
    if (operands.size() > 1) {
      comparisons.add(operands);
    }
  }

  /**
   * Adds the operand that starts here, if it can be a date or an instant, and says where it ends.
   */
  private int addOperand(int start, List<Operand> operands) {
    int end = afterSum(start);
    if (end > start
        && !text.is(start, SqlToken.Kind.NUMBER)
        && !text.is(start, SqlToken.Kind.STRING)) {
      operands.add(new Operand(start, end));
    }
    return end;
  }

  /** The index after terms with plus or minus between them, or the same if no term starts here. */
  private int afterSum(int start) {
    int end = afterTerm(start);
    while (end > start && text.is(end, "+", "-") && afterTerm(end + 1) > end + 1) {
      end = afterTerm(end + 1);
    }
    return end;
  }

  private int afterTerm(int start) {
    if (text.is(start, "(")) {
      return text.afterBrackets(start);
    }
    if (text.is(start, SqlToken.Kind.NUMBER) || text.is(start, SqlToken.Kind.STRING)) {
      return start + 1;
    }
    if (start >= text.tokens().size()
        || !text.tokens().get(start).isName()
        || text.is(start, NEVER_OPERANDS)) {
      return start;
    }
    int end = start + 1;
    if (text.is(start, "DATE", "TIME", "TIMESTAMP", "INTERVAL")
        && text.is(end, SqlToken.Kind.STRING)) {
      return text.is(start, "INTERVAL") ? RangeFrames.afterInterval(text, start) : end + 1;
    }
    while (text.is(end, ".") && end + 1 < text.tokens().size()) {
      end += 2;
    }
    return text.is(end, "(") ? text.afterBrackets(end) : end;
  }
}
