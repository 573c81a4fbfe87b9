package dev.tenon.jobs.plan;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.connector.HostConnection;
import dev.tenon.jobs.connector.JobOutline;
import dev.tenon.jobs.connector.LiveConnection;
import dev.tenon.jobs.connector.LiveGraph;
import dev.tenon.jobs.connector.RestoreBindings;
import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.SessionsDefinition;
import dev.tenon.jobs.pipeline.Source;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.pipeline.syntax.Connectors;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.sql.expression.ExpressionCompiler;
import dev.tenon.jobs.sql.expression.RowTransform;
import dev.tenon.jobs.sql.expression.TransformChanges;
import dev.tenon.jobs.staged.StagedTable;
import dev.tenon.operators.flink.FlushOnDemand;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.live.UpsertRule;
import dev.tenon.operators.live.keyed.Upserts;
import dev.tenon.operators.plan.LiveContext;
import dev.tenon.operators.plan.LiveForm;
import dev.tenon.operators.plan.PlanNode;
import dev.tenon.operators.plan.Recall;
import dev.tenon.operators.plan.Step;
import dev.tenon.schemas.UserException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;

/** Builds the job of a pipeline that does not end. */
public final class LivePlanner {
  private final Pipeline pipeline;
  private final StreamExecutionEnvironment env;

  private final RestoreBindings bindings;
  private final LiveGraph graph;
  private final Map<String, LiveConnection> connections = new HashMap<>();
  private final Map<Integer, StreamOperatorFactory<?>> replacements = new HashMap<>();
  private final ExpressionCompiler compiler = new ExpressionCompiler();
  private final Map<String, LiveTable> tables = new HashMap<>();
  private final Map<String, LiveTable> versions = new HashMap<>();
  private final List<TablePlan> plans = new ArrayList<>();

  private LivePlanner(
      Pipeline pipeline,
      StreamExecutionEnvironment env,
      RestoreBindings bindings,
      HostConnection host,
      Collection<String> wanted) {
    this.pipeline = pipeline;
    this.bindings = bindings;
    this.env = env;
    this.graph = new LiveGraph(pipeline, env, bindings, pipeline.withInputs(wanted));
    connections.put(host.connector(), host);
    wanted.forEach(this::table);
    if (!pipeline.ends()) {
      BatchOutputs.forEach(
          pipeline,
          output -> connection(output.connector()).write(graph, output, table(output.table())));
    }
    SessionsDefinition sessions = pipeline.sessions();
    if (sessions != null) {
      Map<String, LiveTable> joinable = new TreeMap<>();
      sessions.joinable().forEach(name -> joinable.put(name, table(name)));
      try {
        host.serveSessions(graph, sessions, joinable);
      } catch (UserException e) {
        throw e.at(sessions.place());
      }
    }
  }

  private LiveConnection connection(String connector) {
    return connections.computeIfAbsent(connector, name -> Connectors.named(name).live(pipeline));
  }

  /**
   * The tables that end and that the job reads, as opposed to those that they are made from, and
   * those that it polls.
   */
  public static List<String> stagedInputs(Pipeline pipeline) {
    Stream<String> inputs =
        pipeline.withInputs(used(pipeline)).stream()
            .filter(table -> !pipeline.ends(table.name()))
            .flatMap(table -> table.step().inputs().stream());
    return Stream.concat(used(pipeline).stream(), inputs)
        .distinct()
        .filter(name -> pipeline.ends(name) || pipeline.table(name).isPolled())
        .toList();
  }

  /**
   * Checks a pipeline without a broker, and says how each table that does not end is made.
   *
   * @param ending the plans of those that do
   */
  public static List<TablePlan> explain(
      Pipeline pipeline, List<TablePlan> ending, Terminal terminal) {
    Map<String, StagedTable> unread = new HashMap<>();
    ending.forEach(plan -> unread.put(plan.name(), StagedTable.unread(plan.schema())));
    for (TableDefinition table : pipeline.tables().values()) {
      if (table.isPolled()) {
        unread.put(table.name(), table.blamed(() -> StagedTable.unread(table.step(), terminal)));
      }
    }
    List<String> endless =
        pipeline.tables().keySet().stream().filter(name -> !pipeline.ends(name)).toList();
    return new LivePlanner(
            pipeline,
            new StreamExecutionEnvironment(),
            RestoreBindings.unbound(unread, Map.of()),
            Connectors.unboundHost(pipeline),
            endless)
        .plans;
  }

  /**
   * Checks a pipeline without a broker, and says what its job would be made of.
   *
   * @param stored the definitions in the state that it would restore, by part
   */
  public static JobOutline outline(
      Pipeline pipeline,
      HostConnection host,
      Map<String, StagedTable> staged,
      Map<String, Map<String, String>> stored) {
    return new LivePlanner(
            pipeline,
            new StreamExecutionEnvironment(),
            RestoreBindings.unbound(staged, stored),
            host,
            used(pipeline))
        .graph.outline();
  }

  /**
   * Builds the job in an environment.
   *
   * @param keeper passes the rejects on, and puts what it likes in every checkpoint
   */
  public static StreamGraph build(
      Pipeline pipeline,
      StreamExecutionEnvironment env,
      RestoreBindings bindings,
      HostConnection host,
      UnaryOperator<DataStream<Reject>> keeper) {
    LivePlanner planner = new LivePlanner(pipeline, env, bindings, host, used(pipeline));
    host.writeRejects(planner.graph, keeper.apply(planner.graph.rejects()));
    StreamGraph job = env.getStreamGraph();
    job.setJobName(pipeline.name());
    planner.replacements.forEach(
        (id, operator) -> job.getStreamNode(id).setOperatorFactory(operator));
    FlushOnDemand.install(job);
    return job;
  }

  private static List<String> used(Pipeline pipeline) {
    SessionsDefinition sessions = pipeline.sessions();
    return Stream.concat(
            pipeline.outputs().stream().map(Output::table),
            sessions == null ? Stream.empty() : sessions.joinable().stream())
        .toList();
  }

  private LiveTable table(String name) {
    LiveTable table = tables.get(name);
    if (table == null) {
      TableDefinition definition = pipeline.table(name);
      table =
          definition.blamed(() -> pipeline.ends(name) ? readStaged(definition) : plan(definition));
      tables.put(name, table);
    }
    return table;
  }

  private LiveTable readStaged(TableDefinition definition) {
    String name = definition.name();
    StagedTable rows = requireNonNull(bindings.staged().get(name));
    LiveResult read = rows.read(env, graph.step(name));
    graph.add(
        new JobOutline.Part(
            name,
            definition.place(),
            List.of(),
            TableIdentities.of(rows),
            read.table().isChanging(),
            Recall.READS_AGAIN,
            rows));
    graph.addRejects(read.rejects());
    return read.table();
  }

  private LiveTable plan(TableDefinition definition) {
    String name = definition.name();
    LiveConnection.Read read =
        definition.step() instanceof Step step
            ? new LiveConnection.Read(live(name, step), null)
            : connection(((Source) definition.step()).connector()).read(graph, definition);
    LiveForm form = read.form();
    replacements.putAll(form.replacements());
    LiveTable all = withRejects(form.result());
    UpsertRule newest = read.newest();
    boolean keepsVersions = newest != null && isRead(name, true);
    LiveTable table =
        newest == null || keepsVersions
            ? all
            : withRejects(Upserts.apply(graph.step(name), "newest", all, newest));
    if (definition.hasExpressions()) {
      table = withRejects(computed(bindings.expressions(name), table, definition));
    }
    if (newest != null && keepsVersions) {
      versions.put(name, table);
      if (used(pipeline).contains(name) || isRead(name, false)) {
        table = currentBesideVersions(definition, all, newest);
      }
    }
    StagedTable copy = graph.staged(name).orElse(null);
    graph.add(
        new JobOutline.Part(
            name,
            definition.place(),
            definition.step().inputs(),
            copy == null
                ? TableIdentities.of(definition, form, table.schema())
                : TableIdentities.of(definition, copy),
            table.isChanging(),
            form.recall(),
            copy));
    plans.add(new TablePlan(name, table.schema(), List.of(form.description())));
    return table;
  }

  private LiveTable withRejects(LiveResult result) {
    graph.addRejects(result.rejects());
    return result.table();
  }

  private LiveResult computed(LiveStep step, LiveTable rows, TableDefinition definition) {
    return TransformChanges.apply(
        step, rows, new RowTransform(definition, rows.schema(), compiler));
  }

  /**
   * Whether a step wants every version of a table's rows, or else whether one wants the current.
   */
  private boolean isRead(String name, boolean asVersions) {
    return graph.tables().stream()
        .anyMatch(
            table ->
                table.step() instanceof Step step
                    && step.inputs().contains(name)
                    && (step.reading() == Step.Reading.VERSIONS) == asVersions);
  }

  /** The expressions run on every version as well, and what they reject is reported from there. */
  private LiveTable currentBesideVersions(
      TableDefinition definition, LiveTable all, UpsertRule newest) {
    LiveStep step = graph.step(definition.name());
    LiveTable rows = Upserts.apply(step, "newest", all, newest).table();
    if (definition.hasExpressions()) {
      rows = computed(step.inner("newest", step.resend()), rows, definition).table();
    }
    return new LiveTable(definition.name(), rows.schema(), rows.changes());
  }

  private LiveForm live(String name, Step step) {
    for (String input : step.inputs()) {
      if (step.timeUse().waits()
          && step.reading() == Step.Reading.VERSIONS
          && pipeline.table(input).isPolled()) {
        throw new UserException(
                "cannot go by the time of %s, which has refresh: a changed row would come late"
                    .formatted(input))
            .hint("leave out refresh, or use join for its current rows");
      }
    }
    return step.live(new StepContext(name, step));
  }

  /** Refuses to give old rows of a log today's values unless the user has said which are wanted. */
  private void requireStart(String log, String changing) {
    PlanNode step = pipeline.table(log).step();
    if (step instanceof Source source && source.lacksStart()) {
      throw new UserException(
              "the log %s must name its start to be joined to the changing table %s: its old rows would get today's values"
                  .formatted(log, changing))
          .hint(
              "give %s start: latest (or earliest, or a time), or use asof for the values of each row's own time"
                  .formatted(log));
    }
    boolean takesLeftRows = step instanceof Step made && made.unmatched() != Step.Unmatched.NONE;
    (takesLeftRows ? step.inputs().subList(0, 1) : step.inputs())
        .forEach(input -> requireStart(input, changing));
  }

  private final class StepContext implements LiveContext {
    private final String name;
    private final List<String> inputs;
    private final Step.Reading reading;

    StepContext(String name, Step step) {
      this.name = name;
      this.inputs = step.inputs();
      this.reading = step.reading();
    }

    @Override
    public LiveStep step() {
      return graph.step(name);
    }

    @Override
    public LiveTable input(int index) {
      LiveTable table = table(inputs.get(index));
      return reading == Step.Reading.VERSIONS
          ? versions.getOrDefault(inputs.get(index), table)
          : table;
    }

    @Override
    public List<LiveTable> inputs() {
      return IntStream.range(0, inputs.size()).mapToObj(this::input).toList();
    }

    @Override
    public boolean isStaged(int index) {
      return pipeline.ends(inputs.get(index));
    }

    @Override
    public StreamExecutionEnvironment env() {
      return env;
    }

    @Override
    public boolean resumesEarlierForm() {
      return TableIdentities.hasJustStepOf(bindings.stored(name), pipeline.table(name));
    }

    @Override
    public void warn(String message) {
      graph.warn(pipeline.table(name).place() + ": " + message);
    }

    @Override
    public LiveTable lookupTable(int log, int changing) {
      requireStart(inputs.get(log), inputs.get(changing));
      return input(changing);
    }
  }
}
