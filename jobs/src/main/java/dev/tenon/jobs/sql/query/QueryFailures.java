package dev.tenon.jobs.sql.query;

import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.sql.ExactAggregate;
import dev.tenon.operators.flink.sql.SqlFailures;
import dev.tenon.schemas.UserException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells a failure in the code that the planner generated for a query from any other. */
public final class QueryFailures {
  private QueryFailures() {}

  /**
   * The refusal for a job that failed in code that the planner generated for one of its queries.
   */
  public static Optional<UserException> refusal(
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
