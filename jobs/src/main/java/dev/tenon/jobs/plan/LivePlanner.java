package dev.tenon.jobs.plan;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.source.PutRules;
import dev.tenon.jobs.kafka.source.RowRecordHandler;
import dev.tenon.jobs.pipeline.FileTable;
import dev.tenon.jobs.pipeline.KafkaTable;
import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.SessionsDefinition;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.sql.ExpressionCompiler;
import dev.tenon.jobs.sql.RowTransform;
import dev.tenon.jobs.sql.TransformChanges;
import dev.tenon.jobs.staged.StagedTable;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.live.UpsertRule;
import dev.tenon.operators.live.keyed.Upserts;
import dev.tenon.operators.plan.LiveContext;
import dev.tenon.operators.plan.LiveForm;
import dev.tenon.operators.plan.Recall;
import dev.tenon.operators.plan.Step;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.jspecify.annotations.Nullable;

/** Builds the job of a pipeline that does not end. */
public final class LivePlanner {
  private final Pipeline pipeline;
  private final StreamExecutionEnvironment env;

  private final RestoreBindings bindings;
  private final LiveGraph graph;
  private final LiveSources sources;
  private final ExpressionCompiler compiler = new ExpressionCompiler();
  private final Map<String, LiveTable> tables = new HashMap<>();
  private final Map<String, LiveTable> versions = new HashMap<>();
  private final List<TablePlan> plans = new ArrayList<>();

  private LivePlanner(
      Pipeline pipeline,
      StreamExecutionEnvironment env,
      RestoreBindings bindings,
      Collection<String> wanted) {
    this.pipeline = pipeline;
    this.bindings = bindings;
    this.env = env;
    this.graph = new LiveGraph(pipeline, bindings);
    this.sources = new LiveSources(pipeline, pipeline.withInputs(wanted));
    wanted.forEach(this::table);
    if (!pipeline.ends()) {
      new LiveOutputs(pipeline, graph).attach(env, this::table);
    }
  }

  /**
   * The tables that end and that the job reads, as opposed to those that they are made from, and
   * the files that it follows.
   */
  public static List<String> stagedInputs(Pipeline pipeline) {
    Stream<String> inputs =
        pipeline.withInputs(used(pipeline)).stream()
            .filter(table -> !pipeline.ends(table.name()))
            .flatMap(table -> table.step().inputs().stream());
    return Stream.concat(used(pipeline).stream(), inputs)
        .distinct()
        .filter(name -> pipeline.ends(name) || pipeline.table(name).step() instanceof FileTable)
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
      if (table.step() instanceof FileTable file && file.isEndless()) {
        unread.put(table.name(), table.blamed(() -> StagedTable.unread(file, terminal)));
      }
    }
    List<String> endless =
        pipeline.tables().keySet().stream().filter(name -> !pipeline.ends(name)).toList();
    return new LivePlanner(
            pipeline,
            new StreamExecutionEnvironment(),
            RestoreBindings.unbound(unread, Map.of()),
            endless)
        .plans;
  }

  /**
   * Checks a pipeline without a broker, and says what its job would be made of.
   *
   * @param stored the definitions in the state that it would restore, by part
   */
  public static JobOutline outline(
      Pipeline pipeline, Map<String, StagedTable> staged, Map<String, Map<String, String>> stored) {
    return new LivePlanner(
            pipeline,
            new StreamExecutionEnvironment(),
            RestoreBindings.unbound(staged, stored),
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
      UnaryOperator<DataStream<Reject>> keeper) {
    return new LivePlanner(pipeline, env, bindings, used(pipeline)).graph.finish(env, keeper);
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
            null,
            rows));
    graph.addRejects(read.rejects());
    return read.table();
  }

  private LiveTable plan(TableDefinition definition) {
    String name = definition.name();
    StagedTable file = bindings.staged().get(name);
    LiveForm form =
        definition.step() instanceof Step step
            ? live(name, step)
            : file != null ? follow(name, file) : read(name, (KafkaTable) definition.step());
    graph.addRejects(form.result().rejects());
    graph.replaceOperators(form.replacements());
    LiveTable table = form.result().table();
    if (definition.hasExpressions()) {
      LiveResult kept =
          TransformChanges.apply(
              bindings.expressions(name),
              table,
              new RowTransform(definition, table.schema(), compiler));
      graph.addRejects(kept.rejects());
      table = kept.table();
    }
    if (definition.step() instanceof KafkaTable topic && sources.isReadAsVersions(name)) {
      versions.put(name, table);
      if (sources.isReadAsRows(name)) {
        table = currentBesideVersions(definition, topic, form.result().table()).orElse(table);
      }
    }
    JobOutline.Source source =
        definition.step() instanceof KafkaTable topic
            ? new JobOutline.Source(topic.topic(), topic.start(), topic.zone(), false)
            : null;
    graph.add(
        new JobOutline.Part(
            name,
            definition.place(),
            definition.step().inputs(),
            file == null
                ? TableIdentities.of(definition, form, table.schema())
                : TableIdentities.of(definition, file),
            table.isChanging(),
            form.recall(),
            source,
            file));
    plans.add(new TablePlan(name, table.schema(), List.of(form.description())));
    return table;
  }

  private LiveForm live(String name, Step step) {
    for (String input : step.inputs()) {
      if (step.timeUse().waits()
          && step.reading() == Step.Reading.VERSIONS
          && pipeline.table(input).step() instanceof FileTable file
          && file.isEndless()) {
        throw new UserException(
                "cannot go by the time of %s, which has refresh: a changed row would come late"
                    .formatted(input))
            .hint("leave out refresh, or use join for its current rows");
      }
    }
    return step.live(new StepContext(name, step));
  }

  private LiveForm follow(String name, StagedTable file) {
    return new LiveForm(
        file.read(env, graph.step(name)),
        Recall.READS_AGAIN,
        "changing table, read from its file whenever that has changed; state: a copy of its rows");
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
      sources.requireStart(inputs.get(log), inputs.get(changing));
      return input(changing);
    }
  }

  private LiveForm read(String name, KafkaTable topic) {
    if (!topic.key().isEmpty() && topic.start() != null && !topic.start().equals("earliest")) {
      throw new UserException(
              "the changing table "
                  + name
                  + " cannot start at "
                  + topic.start()
                  + ": it would lack the rows written before")
          .hint("leave out start, or leave out key to read the topic as a log");
    }
    RowRecordHandler intake = RowRecordHandler.of(name, topic, pipeline.live());
    LiveResult rows = graph.read(env, name, topic.topic(), intake, sources.timing(name, topic));
    PutRules rules = intake.rules();
    rows = with(rules.completion(), "completion", rows);
    if (!sources.isReadAsVersions(name)) {
      rows = with(rules.newest(), "newest", rows);
    }
    String note =
        "%s, read from topic %s as %s; state: an offset for each partition%s"
            .formatted(
                topic.key().isEmpty() ? "log" : "changing table",
                topic.topic(),
                Choices.spell(topic.format()),
                rules.isEmpty() ? "" : ", and each key's row");
    return new LiveForm(rows, Recall.READS_AGAIN, note);
  }

  private LiveResult with(@Nullable UpsertRule rule, String role, LiveResult rows) {
    if (rule == null) {
      return rows;
    }
    graph.addRejects(rows.rejects());
    return Upserts.apply(graph.step(rows.table().name()), role, rows.table(), rule);
  }

  /** The expressions run on every version as well, and what they reject is reported from there. */
  private Optional<LiveTable> currentBesideVersions(
      TableDefinition definition, KafkaTable topic, LiveTable all) {
    String name = definition.name();
    UpsertRule newest = RowRecordHandler.of(name, topic, pipeline.live()).rules().newest();
    if (newest == null) {
      return Optional.empty();
    }
    LiveStep step = graph.step(name);
    LiveTable rows = Upserts.apply(step, "newest", all, newest).table();
    if (definition.hasExpressions()) {
      RowTransform transform = new RowTransform(definition, rows.schema(), compiler);
      rows = TransformChanges.apply(step.inner("newest", step.resend()), rows, transform).table();
    }
    return Optional.of(new LiveTable(name, rows.schema(), rows.changes()));
  }
}
