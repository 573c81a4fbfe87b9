package dev.tenon.jobs.sql;

import dev.tenon.jobs.pipeline.SqlText;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.operators.flink.sql.SqlFailures;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns the planner's exceptions into refusals that name the SQL's place. */
public final class SqlErrors {
  private static final Pattern UNKNOWN_COLUMN =
      Pattern.compile("(?:Column|Unknown identifier) '(.+?)'(?: not found|$)");

  private SqlErrors() {}

  /**
   * @param tables those whose columns the SQL can name
   */
  static UserException refusal(SqlText sql, RuntimeException failure, List<TableSchema> tables) {
    if (failure instanceof UserException refusal) {
      return refusal.at(sql.place());
    }
    String reason = SqlFailures.reason(failure);
    UserException refusal =
        new UserException(
            "cannot use "
                + UserException.quote(sql.text().strip().replaceAll("\\s+", " "))
                + ": "
                + reason,
            failure);
    Matcher unknown = UNKNOWN_COLUMN.matcher(reason);
    if (unknown.find()) {
      for (TableSchema table : tables) {
        refusal =
            refusal.hint(
                "the columns of "
                    + table.label()
                    + " are "
                    + Choices.offer(unknown.group(1), table.names()));
      }
    } else if (reason.startsWith("Unsupported call")) {
      refusal =
          refusal.hint("an expression sees one row; to aggregate, use group, resample or sql");
    } else if (reason.matches("Object '.*' not found")) {
      refusal = refusal.hint("a query reads the pipeline's other tables by their exact names");
    } else if (reason.startsWith("Encountered") || reason.startsWith("Incorrect syntax")) {
      refusal =
          refusal.hint(
              "texts go in 'single quotes', and names that are SQL keywords in `backticks`");
    }
    return refusal.at(sql.place());
  }

  /**
   * The refusal for a job that failed in code that the planner generated for one of its queries.
   */
  public static Optional<UserException> ofQueries(
      Throwable failure, Collection<TableDefinition> tables) {
    List<String> places =
        tables.stream()
            .flatMap(
                table ->
                    table.step() instanceof QueryStep query
                        ? Stream.of(query.sql().place())
                        : Stream.empty())
            .toList();
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    // Generated classes have no package. A failure further down the chain passes Tenon's code
    // first.
    boolean generated =
        Arrays.stream(root.getStackTrace())
            .map(StackTraceElement::getClassName)
            .dropWhile(ExactAggregate.class.getName()::equals)
            .takeWhile(name -> !name.startsWith("dev.tenon.") && !name.contains(".io."))
            .anyMatch(name -> !name.contains("."));
    return generated && !places.isEmpty() && !(root instanceof Error)
        ? Optional.of(
            new UserException("the query fails on a row: " + SqlFailures.reason(root), failure)
                .at(String.join(" or ", places)))
        : Optional.empty();
  }
}
