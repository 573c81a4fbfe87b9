package dev.tenon.jobs.plan;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.source.RowIntake;
import dev.tenon.jobs.pipeline.KafkaTable;
import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.Sessions;
import dev.tenon.jobs.pipeline.Step;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.plan.Outline.Recall;
import dev.tenon.jobs.sql.ExpressionCompiler;
import dev.tenon.jobs.sql.LiveQuery;
import dev.tenon.jobs.sql.RowTransform;
import dev.tenon.jobs.sql.TransformChanges;
import dev.tenon.jobs.staged.StagedTable;
import dev.tenon.operators.asof.AsOfJoins;
import dev.tenon.operators.concat.LiveConcat;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.resample.Resampling;
import dev.tenon.operators.view.Views;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** Builds the job of a pipeline that does not end. */
public final class LivePlanner {
  private final Pipeline pipeline;
  private final StreamExecutionEnvironment env;
  private final Map<String, StagedTable> staged;
  private final LiveGraph graph;
  private final LiveSources sources;
  private final ExpressionCompiler compiler = new ExpressionCompiler();
  private final Map<String, LiveTable> tables = new HashMap<>();
  private final List<TablePlan> plans = new ArrayList<>();

  /** A step's result, and what there is to know of it. */
  private record Made(LiveResult result, Recall recall, String note) {}

  private LivePlanner(
      Pipeline pipeline,
      StreamExecutionEnvironment env,
      Bindings bindings,
      Collection<String> wanted) {
    this.pipeline = pipeline;
    this.staged = bindings.staged();
    this.env = env;
    this.graph = new LiveGraph(pipeline, bindings);
    this.sources = new LiveSources(pipeline, pipeline.withInputs(wanted));
    wanted.forEach(this::table);
    if (!pipeline.ends()) {
      new LiveOutputs(pipeline, graph).attach(env, this::table);
    }
  }

  /** The tables that end and that the job reads, as opposed to those that they are made from. */
  public static List<String> endingInputs(Pipeline pipeline) {
    Stream<String> inputs =
        pipeline.withInputs(used(pipeline)).stream()
            .filter(table -> !pipeline.ends(table.name()))
            .flatMap(table -> table.step().inputs().stream());
    return Stream.concat(used(pipeline).stream(), inputs)
        .distinct()
        .filter(pipeline::ends)
        .toList();
  }

  /**
   * Checks a pipeline without a broker, and says how each table that does not end is made.
   *
   * @param ending the plans of those that do
   */
  public static List<TablePlan> explain(Pipeline pipeline, List<TablePlan> ending) {
    Map<String, StagedTable> unread = new HashMap<>();
    ending.forEach(plan -> unread.put(plan.name(), new StagedTable(plan.schema(), "unread", "")));
    List<String> endless =
        pipeline.tables().keySet().stream().filter(name -> !pipeline.ends(name)).toList();
    return new LivePlanner(
            pipeline, new StreamExecutionEnvironment(), Bindings.unbound(unread), endless)
        .plans;
  }

  /** Checks a pipeline without a broker, and says what its job would be made of. */
  public static Outline outline(Pipeline pipeline, Map<String, StagedTable> staged) {
    return new LivePlanner(
            pipeline, new StreamExecutionEnvironment(), Bindings.unbound(staged), used(pipeline))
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
      Bindings bindings,
      UnaryOperator<DataStream<Reject>> keeper) {
    return new LivePlanner(pipeline, env, bindings, used(pipeline)).graph.finish(env, keeper);
  }

  private static List<String> used(Pipeline pipeline) {
    Sessions sessions = pipeline.sessions();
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
    StagedTable rows = requireNonNull(staged.get(name));
    graph.add(
        new Outline.Part(
            name, definition.place(), List.of(), Definitions.of(rows), Recall.READS_AGAIN, null));
    LiveTable table = rows.read(env, graph.step(name));
    // There are none, but the lineage rides on the rejects, also in a job that reads no other
    // table.
    graph.addRejects(
        ((SingleOutputStreamOperator<Change>) table.changes()).getSideOutput(Reject.TAG));
    return table;
  }

  private LiveTable plan(TableDefinition definition) {
    String name = definition.name();
    Made made = step(definition);
    graph.addRejects(made.result.rejects());
    LiveTable table = made.result.table();
    if (definition.hasExpressions()) {
      LiveResult kept =
          TransformChanges.apply(
              graph.step(name), table, new RowTransform(definition, table.schema(), compiler));
      graph.addRejects(kept.rejects());
      table = kept.table();
    }
    Outline.Source source =
        definition.step() instanceof KafkaTable topic
            ? new Outline.Source(topic.topic(), topic.start(), topic.zone())
            : null;
    graph.add(
        new Outline.Part(
            name,
            definition.place(),
            definition.step().inputs(),
            Definitions.of(definition, table.schema()),
            made.recall,
            source));
    plans.add(new TablePlan(name, table.schema(), List.of(made.note)));
    return table;
  }

  private Made step(TableDefinition definition) {
    String name = definition.name();
    Step step = definition.step();
    LiveStep self = graph.step(name);

    if (step instanceof KafkaTable topic) {
      return read(name, topic);
    }
    if (step instanceof Step.Join join) {
      return join(self, join);
    }
    if (step instanceof Step.AsOfJoin join) {
      LiveResult joined =
          AsOfJoins.live(
              self,
              timed(join.left(), join.spec().leftOn()),
              timed(join.right(), join.spec().rightOn()),
              join.spec());
      return new Made(joined, Recall.NEVER, AsOfJoins.describeLive(join.spec()));
    }
    if (step instanceof Step.Resampling resampling) {
      LiveResult bars = Resampling.live(self, table(resampling.from()), resampling.spec());
      return new Made(bars, Recall.NEVER, Resampling.describeLive(resampling.spec()));
    }
    if (step instanceof Step.Query query) {
      return query(self, query);
    }
    if (step instanceof Step.ConcatInputs concat) {
      LiveResult all =
          LiveConcat.of(self, concat.inputs().stream().map(this::table).toList(), concat.spec());
      return new Made(
          all,
          Recall.FROM_INPUTS,
          "concat of " + String.join(", ", concat.inputs()) + "; no state");
    }
    throw new UserException("cannot merge tables that do not end")
        .hint("join them with how: full, or give each topic an as-of time");
  }

  /** A table that ends has no watermark but the last, so any of its columns can be its time. */
  private LiveTable timed(String name, String time) {
    LiveTable table = table(name);
    return pipeline.ends(name) && table.schema().find(time).isPresent()
        ? new LiveTable(name, table.schema().withTime(time), table.changes())
        : table;
  }

  private Made read(String name, KafkaTable topic) {
    if (!topic.key().isEmpty() && topic.start() != null && !topic.start().equals("earliest")) {
      throw new UserException(
              "the changing table "
                  + name
                  + " cannot start at "
                  + topic.start()
                  + ": it would lack the rows written before")
          .hint("leave out start, or leave out key to read the topic as a log");
    }
    RowIntake intake = RowIntake.of(name, topic, pipeline.live());
    LiveResult rows = graph.read(env, name, topic.topic(), intake, sources.timing(name, topic));
    String note =
        "%s, read from topic %s as %s; state: an offset for each partition"
            .formatted(
                topic.key().isEmpty() ? "log" : "changing table",
                topic.topic(),
                Choices.spell(topic.format()));
    return new Made(rows, Recall.READS_AGAIN, note);
  }

  private Made query(LiveStep self, Step.Query query) {
    LiveQuery.Planned planned =
        LiveQuery.plan(self, query, query.inputs().stream().map(this::table).toList());
    graph.replaceOperators(planned.replacements());
    LiveTable rows = planned.result().table();
    LiveResult result =
        new LiveResult(
            rows.isChanging() ? Views.current(self, rows) : rows, planned.result().rejects());
    return new Made(
        result,
        rows.isChanging() ? Recall.FROM_STATE : Recall.NEVER,
        "Flink SQL over "
            + String.join(", ", query.inputs())
            + "; state: whatever its operators keep");
  }

  private Made join(LiveStep self, Step.Join join) {
    LiveTable left = table(join.left());
    LiveTable right = table(join.right());
    if (pipeline.ends(left.name()) && !left.isChanging()) {
      throw new UserException(
              "cannot join %s, which ends, to the live table %s: its rows have no key by which to update them"
                  .formatted(left.name(), right.name()))
          .hint("give %s a key, or put it on the right".formatted(left.name()));
    }
    boolean toFile = pipeline.ends(right.name());
    LiveResult joined =
        toFile
            ? Views.joinFile(self, left, right, join.spec())
            : Views.join(self, left, right, join.spec());
    if (!left.isChanging() && !toFile) {
      sources.requireStart(left.name(), right.name());
    }
    return new Made(
        joined,
        left.isChanging() ? Recall.FROM_STATE : Recall.NEVER,
        Views.describe(left, right, join.spec()));
  }
}
