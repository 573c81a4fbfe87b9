package dev.tenon.jobs.pipeline;

import dev.tenon.operators.plan.PlanNode;
import java.util.List;

/** A table whose rows come from outside the pipeline. */
public interface Source extends PlanNode {
  /** Whether its rows keep coming. */
  boolean isEndless();

  @Override
  default List<String> inputs() {
    return List.of();
  }
}
