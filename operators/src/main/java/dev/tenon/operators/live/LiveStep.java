package dev.tenon.operators.live;

import java.io.Serializable;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/**
 * Who a step is in a job that is stopped, edited and resumed. A job's generation is 1 at first
 * start, and rises with every restart.
 *
 * @param name the name of the table that the step makes; its operators' uids start with it
 * @param born the generation in which the step was added, or last read its inputs from the start
 * @param resend the newest generation in which a consumer of the step was born. A step that has not
 *     yet done so sends its current rows again as {@link Change#history()} of that generation
 * @param rebuilt the generation in which its state was last dropped, or 0. It is part of the uids
 * @param replayed the generation in which it last made its state again under the same uids, or 0
 */
public record LiveStep(String name, int born, int resend, int rebuilt, int replayed)
    implements Serializable {
  /** A step that has been in its job, with all its consumers, from the start. */
  public static LiveStep named(String name) {
    return new LiveStep(name, 1, 1, 0, 0);
  }

  /** A step within this one, which sends its rows again as of another generation. */
  public LiveStep inner(String role, int innerResend) {
    return new LiveStep(name + "/" + role, born, innerResend, rebuilt, replayed);
  }

  /** The same step as one that takes the history of another generation. */
  public LiveStep bornIn(int generation) {
    return new LiveStep(name, generation, resend, rebuilt, replayed);
  }

  /** Whether the step should take this change or pass it over. */
  public boolean takes(Change change) {
    return change.history() == 0 || change.history() == born;
  }

  public String uid(String operator) {
    return (rebuilt == 0 ? name : name + "@" + rebuilt) + "/" + operator;
  }

  /**
   * Names an operator and gives it its input's parallelism. Any other would put a rebalance between
   * them, and lose the order of a key's changes.
   */
  public <T> SingleOutputStreamOperator<T> chain(
      String role, DataStream<?> input, SingleOutputStreamOperator<T> operator) {
    operator.getTransformation().setParallelism(input.getParallelism(), false);
    return operator.uid(uid(role)).name(name + "/" + role);
  }
}
