package dev.tenon.jobs.recovery;

import dev.tenon.jobs.connector.JobOutline;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a connector finds when it compares its inputs and outputs with the stored state. It changes
 * nothing.
 */
public interface RestartCheck {
  /** Why the state of a part cannot be trusted whatever its definition says, or null. */
  @Nullable String doubt(JobOutline.Part part);

  /** Decides how each output goes on, and recalls the rows that it needs. It may be asked again. */
  void decideOutputs(EditAnalysis edits);

  /** Adds where a part begins to read. Refuses one whose input lacks the history that is needed. */
  Lineage.Part locate(JobOutline.Part part, Lineage.Part planned, EditAnalysis edits);

  /** Refuses to make a table again from inputs that would now give other rows. */
  void requireReplayable(String table);

  List<RestartPlan.Line> describeOutputs();
}
