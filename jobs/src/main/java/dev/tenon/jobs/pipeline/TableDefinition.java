package dev.tenon.jobs.pipeline;

import dev.tenon.operators.plan.PlanNode;
import dev.tenon.schemas.UserException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One table of a pipeline.
 *
 * @param place where it is defined, as {@code file:line:column}; empty on the command line
 * @param select the result's columns, computed after {@code where}; empty for all as they are
 */
public record TableDefinition(
    String name, String place, PlanNode step, @Nullable SqlText where, List<SqlText> select) {

  public static TableDefinition of(String name, PlanNode step) {
    return new TableDefinition(name, "", step, null, List.of());
  }

  /**
   * Does some work for this table, and gives a refusal the table's place if it has no closer one.
   */
  public <T> T blamed(Supplier<T> work) {
    try {
      return work.get();
    } catch (UserException e) {
      throw e.at(place);
    }
  }

  public boolean hasExpressions() {
    return where != null || !select.isEmpty();
  }

  /** See {@link Source#isPolled}. */
  public boolean isPolled() {
    return step instanceof Source source && source.isPolled();
  }
}
