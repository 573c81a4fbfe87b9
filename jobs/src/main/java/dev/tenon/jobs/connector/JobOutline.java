package dev.tenon.jobs.connector;

import dev.tenon.jobs.staged.StagedTable;
import dev.tenon.operators.plan.Recall;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a live job, as far as they decide whether stored state fits it.
 *
 * @param parts each after its inputs
 */
public record JobOutline(List<Part> parts, List<String> warnings) {
  /** The aspect of a staged table that stands for its rows. */
  public static final String DIGEST = "content's digest";

  /** The part that reads the sessions' commands. */
  public static final String COMMANDS = "(session commands)";

  /** Ends the name of a part that keeps the current rows of a table for its outputs. */
  public static final String CURRENT = "/current";

  /**
   * A table, or a step that the planner or a connector adds.
   *
   * @param definition what its state and rows depend on, by what a user calls it
   * @param staged the rows that it reads, if they are staged
   */
  public record Part(
      String name,
      String place,
      List<String> inputs,
      Map<String, String> definition,
      boolean changing,
      Recall recall,
      @Nullable StagedTable staged) {
    public Part(
        String name,
        String place,
        List<String> inputs,
        Map<String, String> definition,
        boolean changing,
        Recall recall) {
      this(name, place, inputs, definition, changing, recall, null);
    }
  }

  /** Whether users know a part by this name. */
  public static boolean isShown(String part) {
    return !part.endsWith(CURRENT) && !part.equals(COMMANDS);
  }
}
