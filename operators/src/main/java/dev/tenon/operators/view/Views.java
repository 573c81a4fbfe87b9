package dev.tenon.operators.view;

import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinKind;
import java.util.List;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.execution.CheckpointingMode;

/**
 * Equi-joins of live tables. Two changing tables give a view, which is a changing table again:
 *
 * <pre>
 * orders (key id)    prices (key ric)    orders LEFT JOIN prices USING (ric), key id
 * put 1, VOD.L       put VOD.L, 100      put 1, VOD.L, 100
 *                    put VOD.L, 102      put 1, VOD.L, 102
 *                    delete VOD.L        put 1, VOD.L, null
 * delete 1                               delete 1
 * </pre>
 *
 * A log on the left gives a log, each row with the right's rows of that moment. Nothing goes out
 * before what the tables held at first start is loaded. The job must run with checkpoints and with
 * {@link #requiredSettings}.
 */
public final class Views {
  private Views() {}

  /** Joins a changing table or a log to a changing table. */
  public static LiveResult join(LiveStep step, LiveTable left, LiveTable right, EquiJoin spec) {
    if (!right.isChanging()) {
      throw new UserException(
              "cannot join %s to the endless log %s: every row of it would have to be kept for good"
                  .formatted(left.name(), right.name()))
          .hint(
              "give %s a key, to join its current rows, or use asof, to join by time"
                  .formatted(right.name()));
    }
    return join(new JoinGraph(step), left, right, sides(step, left, right, spec));
  }

  /**
   * Joins a changing table or a log to a file. If the file has no key, its rows are told apart by
   * their partitions and offsets. A view's key cannot show those, so there the join columns serve
   * as the file's key, and a file that repeats them is refused.
   */
  public static LiveResult joinFile(LiveStep step, LiveTable left, LiveTable file, EquiJoin spec) {
    JoinGraph graph = new JoinGraph(step);
    boolean needsKey = !file.isChanging() && left.isChanging() && spec.how().hasRightColumns();
    LiveTable right = needsKey ? graph.keyedByJoinColumns(file, spec) : file;
    return join(graph, left, right, sides(step, left, right, spec));
  }

  /**
   * A view that is left for some rows and inner for others.
   *
   * @param right parts of one table, with one schema and no key in common
   * @param keptIf a BOOLEAN column of the left that is true where a row is kept without a match
   */
  public static LiveResult joinLeftWhere(
      LiveStep step, LiveTable left, List<LiveTable> right, EquiJoin spec, String keptIf) {
    JoinSides sides = sides(step, left, right.get(0), spec.how(JoinKind.LEFT));
    return new JoinGraph(step)
        .view(left, right, new JoinSides(sides.layout(), sides.spec(), keptIf));
  }

  /**
   * The same changing table, without the changes that alter nothing and the deletes of rows that it
   * does not have. Its state is one row per key.
   */
  public static LiveTable current(LiveStep step, LiveTable table) {
    return new JoinGraph(step).current(table);
  }

  /** One line for a plan: what kind of join this is, and what bounds its state. */
  public static String describe(LiveTable left, LiveTable right, EquiJoin spec) {
    String how = Choices.spell(spec.how());
    String on = String.join(", ", spec.leftOn());
    if (!left.isChanging()) {
      return "%s join of a log on %s; state: the current rows of %s, and rows of %s until those are loaded"
          .formatted(how, on, right.name(), left.name());
    }
    String conflated =
        spec.conflation().isZero()
            ? ""
            : ", conflated to %dms".formatted(spec.conflation().toMillis());
    return "%s view on %s%s; state: the current rows of %s and %s"
        .formatted(how, on, conflated, left.name(), right.name());
  }

  /**
   * The Flink options without which a view can be wrong: a barrier must drain all that came before
   * it.
   */
  public static Configuration requiredSettings() {
    return new Configuration()
        .set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.STREAMING)
        .set(CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE, CheckpointingMode.EXACTLY_ONCE)
        .set(CheckpointingOptions.ENABLE_UNALIGNED, false);
  }

  private static JoinSides sides(LiveStep step, LiveTable left, LiveTable right, EquiJoin spec) {
    return JoinSides.of(step.name(), left.schema(), right.schema(), spec);
  }

  private static LiveResult join(
      JoinGraph graph, LiveTable left, LiveTable right, JoinSides sides) {
    if (left.isChanging()) {
      return graph.view(left, List.of(right), sides);
    }
    if (sides.keepsUnmatched(JoinSide.RIGHT)) {
      throw new UserException(
              "cannot make a %s join of the log %s: a row of %s is unmatched only until its next row comes"
                  .formatted(Choices.spell(sides.how()), left.name(), right.name()))
          .hint("use left, inner, semi or anti, or give %s a key".formatted(left.name()));
    }
    if (!sides.spec().conflation().isZero()) {
      throw new UserException(
              "cannot conflate a join of the log %s: its rows are never updated"
                  .formatted(left.name()))
          .hint("leave out conflate, or give %s a key".formatted(left.name()));
    }
    return graph.logJoin(left, right, sides);
  }
}
