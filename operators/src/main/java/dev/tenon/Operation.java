package dev.tenon;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.sort.LastVersions;
import dev.tenon.operators.bridge.LoadDetector;
import dev.tenon.operators.bridge.StreamOrigin;
import dev.tenon.operators.flink.ApiInternals;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.plan.BatchContext;
import dev.tenon.operators.plan.LiveContext;
import dev.tenon.operators.plan.Step;
import dev.tenon.operators.view.Views;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.slf4j.LoggerFactory;

/**
 * One call of the library: plans a {@link Step} over its inputs, in the form that the mode needs.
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
    DataStream<?> first = inputs.get(0).origin().stream();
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
        rows.origin().stream()
            .getExecutionEnvironment()
            .getConfiguration()
            .get(ExecutionOptions.RUNTIME_MODE);
    if (mode == RuntimeExecutionMode.AUTOMATIC) {
      throw new UserException("Tenon cannot choose its operators in the runtime mode AUTOMATIC")
          .hint("set the mode to BATCH or STREAMING before calling it");
    }
    return mode == RuntimeExecutionMode.BATCH;
  }

  List<String> inputNames() {
    return inputs.stream().map(RowStream::name).toList();
  }

  boolean isBatch() {
    return isBatch(inputs.get(0));
  }

  /**
   * Takes the batch form wherever it is right, unless the step can go by its inputs' event times.
   */
  RowStream run(Step planned) {
    boolean byTime =
        planned.timeUse().waits()
            && inputs.stream().allMatch(input -> input.schema().time() != null);
    return isBatch() || (!byTime && canRunAsBatch())
        ? batch(planned)
        : result(live(planned, UnaryOperator.identity()));
  }

  /**
   * The batch operators also serve a streaming job, if it never resumes from the middle of their
   * work.
   */
  private boolean canRunAsBatch() {
    return !env.getCheckpointConfig().isCheckpointingEnabled()
        && inputs.stream()
            .allMatch(input -> ApiInternals.ends(input.origin().stream()) && !input.isChanging());
  }

  RowStream batch(Step planned) {
    BatchTable table = planned.batch(new Batch(planned.reading())).table();
    return new RowStream(table.schema(), new StreamOrigin.Batch(table), null);
  }

  LiveResult live(Step planned, UnaryOperator<LiveTable> fitted) {
    List<LiveTable> tables =
        IntStream.range(0, inputs.size())
            .mapToObj(i -> fitted.apply(inputs.get(i).live(inputStep(i))))
            .toList();
    LiveResult result = planned.live(new Live(step, tables)).result();
    if (result.table().isChanging() || planned.reading() == Step.Reading.CURRENT_ROWS) {
      env.configure(Views.requiredSettings());
    }
    return result;
  }

  LiveStep step() {
    return step;
  }

  static RowStream result(LiveResult result) {
    return new RowStream(
        result.table().schema(), new StreamOrigin.Live(result.table().changes()), result.rejects());
  }

  private final class Batch implements BatchContext {
    private final Step.Reading reading;

    Batch(Step.Reading reading) {
      this.reading = reading;
    }

    @Override
    public String name() {
      return step.name();
    }

    @Override
    public StreamExecutionEnvironment env() {
      return env;
    }

    @Override
    public BatchTable input(int index) {
      RowStream input = inputs.get(index);
      BatchTable rows = input.origin().batch(inputStep(index), input.schema());
      boolean hasVersions =
          !input.schema().key().isEmpty() && !(input.origin() instanceof StreamOrigin.Batch);
      return hasVersions && reading == Step.Reading.CURRENT_ROWS
          ? LastVersions.perKey(inputStep(index).name(), rows)
          : rows;
    }

    @Override
    public List<Scan> scans() {
      return List.of();
    }

    @Override
    public Optional<Scan> firstAsScan() {
      return Optional.empty();
    }

    @Override
    public BatchInputs inputs() {
      return BatchInputs.union(
          IntStream.range(0, inputs.size()).mapToObj(this::input).map(BatchInputs::of).toList());
    }

    @Override
    public String place() {
      return step.name();
    }

    @Override
    public void warn(String message) {
      LoggerFactory.getLogger(Tenon.class).warn(message);
    }
  }

  private record Live(LiveStep step, List<LiveTable> inputs) implements LiveContext {
    @Override
    public LiveTable input(int index) {
      return inputs.get(index);
    }

    @Override
    public boolean isStaged(int index) {
      return false;
    }

    @Override
    public StreamExecutionEnvironment env() {
      return input(0).changes().getExecutionEnvironment();
    }

    @Override
    public boolean resumesEarlierForm() {
      return false;
    }

    @Override
    public void warn(String message) {
      LoggerFactory.getLogger(Tenon.class).warn(message);
    }

    /** The caller chose where its log starts. */
    @Override
    public LiveTable lookupTable(int log, int changing) {
      LiveTable table = input(changing);
      return ApiInternals.ends(table.changes()) ? table : LoadDetector.after(step, table);
    }
  }

  private LiveStep inputStep(int input) {
    return LiveStep.named(step.uid("input-" + input));
  }
}
