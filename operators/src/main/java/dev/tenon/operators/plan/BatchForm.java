package dev.tenon.operators.plan;

import dev.tenon.operators.batch.BatchTable;
import java.util.List;

/**
 * A step's result over tables that end.
 *
 * @param description lines for a plan: how the step works, and what bounds its memory
 * @param remarks lines for the closing summary
 */
public record BatchForm(BatchTable table, List<String> description, List<String> remarks) {
  public BatchForm(BatchTable table, List<String> description) {
    this(table, description, List.of());
  }

  public BatchForm(BatchTable table, String description) {
    this(table, List.of(description));
  }
}
