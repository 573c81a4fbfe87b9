package dev.tenon.operators.plan;

import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a table's rows come from: a {@link Step} over other tables, or a source. */
public interface PlanNode {
  /** The names of the tables that it reads. */
  List<String> inputs();

  /** Where the table's zoneless times are, if the user said. */
  @Nullable ZoneId zone();

  /** Whether its columns have types of their own, as opposed to the text of a file. */
  boolean makesTypedColumns();

  /** Adds what its stored state depends on, beside its inputs, its zone and its columns. */
  void identify(StoredIdentity identity);
}
