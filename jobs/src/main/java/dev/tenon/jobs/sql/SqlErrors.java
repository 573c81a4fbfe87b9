package dev.tenon.jobs.sql;

import dev.tenon.jobs.pipeline.SqlText;
import dev.tenon.operators.flink.sql.SqlFailures;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns the planner's exceptions into refusals that name the SQL's place. */
public final class SqlErrors {
  private static final Pattern UNKNOWN_COLUMN =
      Pattern.compile("(?:Column|Unknown identifier) '(.+?)'(?: not found|$)");

  private SqlErrors() {}

  /**
   * @param tables those whose columns the SQL can name
   */
  public static UserException refusal(
      SqlText sql, RuntimeException failure, List<TableSchema> tables) {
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
}
