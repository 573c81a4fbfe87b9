package dev.tenon;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.view.Views;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.IntStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * One call of the library: its name in the job, its mode, and its inputs in the form that the mode
 * needs.
 */
final class Operation {
  /** Uids and accumulators must not repeat within a job, though a program may repeat a call. */
  private static final Map<StreamExecutionEnvironment, Map<String, Integer>> NAMES_USED =
      new WeakHashMap<>();

  private final List<RowStream> inputs;
  private final StreamExecutionEnvironment env;
  private final LiveStep step;

  Operation(String verb, List<RowStream> inputs) {
    if (inputs.isEmpty() || inputs.size() > Limits.INPUTS) {
      throw new UserException(
          "%s takes 1 to %d inputs, not %d".formatted(verb, Limits.INPUTS, inputs.size()));
    }
    this.inputs = List.copyOf(inputs);
    DataStream<?> first = inputs.get(0).feed().stream();
    this.env = first.getExecutionEnvironment();
    this.step =
        newStep(
            first,
            inputs.get(0).name()
                + "-"
                + verb
                + (inputs.size() == 2 ? "-" + inputs.get(1).name() : ""));
  }

  static synchronized LiveStep newStep(DataStream<?> in, String name) {
    int uses =
        NAMES_USED
            .computeIfAbsent(in.getExecutionEnvironment(), env -> new HashMap<>())
            .merge(name, 1, Integer::sum);
    return LiveStep.named(uses == 1 ? name : name + "#" + uses);
  }

  static boolean isBatch(RowStream rows) {
    RuntimeExecutionMode mode =
        rows.feed().stream()
            .getExecutionEnvironment()
            .getConfiguration()
            .get(ExecutionOptions.RUNTIME_MODE);
    if (mode == RuntimeExecutionMode.AUTOMATIC) {
      throw new UserException("Tenon cannot choose its operators in the runtime mode AUTOMATIC")
          .hint("set the mode to BATCH or STREAMING before calling it");
    }
    return mode == RuntimeExecutionMode.BATCH;
  }

  boolean isBatch() {
    return isBatch(inputs.get(0));
  }

  /**
   * The batch operators also serve a streaming job, if it never resumes from the middle of their
   * work.
   */
  boolean canRunAsBatch() {
    return !env.getCheckpointConfig().isCheckpointingEnabled()
        && inputs.stream().allMatch(input -> input.feed().ends() && !input.isChanging());
  }

  void requireAlignedCheckpoints() {
    env.configure(Views.requiredSettings());
  }

  String name() {
    return step.name();
  }

  LiveStep step() {
    return step;
  }

  LiveTable live(int input) {
    return inputs.get(input).live(inlet(input));
  }

  List<LiveTable> lives() {
    return IntStream.range(0, inputs.size()).mapToObj(this::live).toList();
  }

  BatchTable batch(int input) {
    return inputs.get(input).feed().batch(inlet(input), inputs.get(input).schema());
  }

  BatchInputs batches() {
    return BatchInputs.union(
        IntStream.range(0, inputs.size()).mapToObj(this::batch).map(BatchInputs::of).toList());
  }

  RowStream result(BatchTable table) {
    return new RowStream(table.schema(), new Feed.Batch(table), null);
  }

  RowStream result(LiveResult result) {
    return new RowStream(
        result.table().schema(), new Feed.Live(result.table().changes()), result.rejects());
  }

  private LiveStep inlet(int input) {
    return LiveStep.named(step.uid("input-" + input));
  }
}
