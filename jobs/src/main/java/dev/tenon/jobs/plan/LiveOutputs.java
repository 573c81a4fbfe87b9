package dev.tenon.jobs.plan;

import dev.tenon.jobs.kafka.format.RecordEncoder;
import dev.tenon.jobs.kafka.format.RecordFormats;
import dev.tenon.jobs.kafka.format.SessionFormat;
import dev.tenon.jobs.kafka.sink.TopicOutput;
import dev.tenon.jobs.kafka.source.CommandRecordHandler;
import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.SessionsDefinition;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.sql.ConnectorOutput;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.plan.Recall;
import dev.tenon.operators.plan.StoredIdentity;
import dev.tenon.operators.session.SessionCommand;
import dev.tenon.operators.session.SessionJoins;
import dev.tenon.operators.view.Views;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Attaches a live job's outputs and sessions to its tables. */
final class LiveOutputs {
  private static final String SESSIONS = "(sessions)";
  static final String COMMANDS = "(session commands)";
  static final String CURRENT = "/current";

  private final Pipeline pipeline;
  private final LiveGraph graph;
  private final Map<String, LiveTable> current = new HashMap<>();

  LiveOutputs(Pipeline pipeline, LiveGraph graph) {
    this.pipeline = pipeline;
    this.graph = graph;
  }

  void attach(StreamExecutionEnvironment env, Function<String, LiveTable> tables) {
    for (Output output : pipeline.outputs()) {
      try {
        if (output instanceof Output.ToConnector connector) {
          attach(connector, tables.apply(output.table()));
          continue;
        }
        if (!(output instanceof Output.ToKafka topic)) {
          throw new UserException(
                  "cannot write "
                      + output.table()
                      + " to a file: a file appears when its job ends, and this job does not")
              .hint("write it to a topic, or give every Kafka table an as-of time");
        }
        attach(topic, tables.apply(output.table()));
      } catch (UserException e) {
        throw e.at(output.place());
      }
    }
    SessionsDefinition sessions = pipeline.sessions();
    if (sessions != null) {
      try {
        attach(env, sessions, tables);
      } catch (UserException e) {
        throw e.at(sessions.place());
      }
    }
  }

  private void attach(
      StreamExecutionEnvironment env,
      SessionsDefinition sessions,
      Function<String, LiveTable> tables) {
    Map<String, LiveTable> joinable = new TreeMap<>();
    sessions.joinable().forEach(name -> joinable.put(name, tables.apply(name)));
    LiveTable records = graph.readCommands(env, COMMANDS, SESSIONS);
    graph.add(
        new JobOutline.Part(
            COMMANDS,
            sessions.place(),
            List.of(),
            Map.of(),
            false,
            Recall.READS_AGAIN,
            new JobOutline.Source(pipeline.sessionCommandsTopic(), null, null, true),
            null));
    LiveStep step = graph.step(SESSIONS);
    SessionFormat format = new SessionFormat(sessions.format());
    SingleOutputStreamOperator<SessionCommand> commands =
        CommandRecordHandler.commands(step, records, format);
    SessionJoins.Result joined = SessionJoins.run(step, commands, joinable, sessions.expireAfter());
    graph.addRejects(commands.getSideOutput(Reject.TAG).union(joined.rejects()));
    Map<String, String> definition = Map.of("joinable", joinable.keySet().toString());
    graph.add(
        new JobOutline.Part(
            SESSIONS,
            sessions.place(),
            Stream.concat(joinable.keySet().stream(), Stream.of(COMMANDS)).toList(),
            definition,
            true,
            Recall.FROM_STATE,
            null,
            null));
    JobOutline.Target rows =
        new JobOutline.Target(
            pipeline.sessionRowsTopic(),
            sessions.place(),
            TopicOutput.Kind.CHANGING,
            List.of(SESSIONS),
            Map.of("format", Choices.spell(sessions.format())),
            null);
    graph
        .write(rows)
        .ifPresent(writer -> graph.addRejects(writer.write(SESSIONS, joined.rows(), format)));
  }

  /** To the job such an output is one more table, which cannot be made again. */
  private void attach(Output.ToConnector output, LiveTable table) {
    long number =
        pipeline.outputs().stream()
            .filter(
                other ->
                    other instanceof Output.ToConnector && other.table().equals(output.table()))
            .takeWhile(other -> !other.equals(output))
            .count();
    String name = "%s to %s %d".formatted(output.table(), output.options().connector(), number + 1);
    graph.add(
        new JobOutline.Part(
            name,
            output.place(),
            List.of(output.table()),
            Map.of("connector", output.options().toString()),
            table.isChanging(),
            Recall.NEVER,
            null,
            null));
    graph.addRejects(ConnectorOutput.attach(graph.step(name), output, table));
  }

  private void attach(Output.ToKafka output, LiveTable table) {
    TableDefinition definition = pipeline.table(output.table());
    boolean sendsNetChanges =
        graph.recall(output.table()) == Recall.FROM_STATE && !definition.hasExpressions();
    boolean mayRepeat = table.isChanging() && !sendsNetChanges;
    LiveTable rows =
        mayRepeat
            ? current.computeIfAbsent(table.name(), name -> withoutRepeats(table, definition))
            : table;
    RecordEncoder encoder =
        RecordFormats.encoder(output, rows.schema(), pipeline.live().schemaRegistry());
    StoredIdentity identity = new StoredIdentity();
    identity.add("table", output.table());
    identity.add("format", Choices.spell(output.format()));
    identity.add("key", rows.schema().key());
    JobOutline.Target target =
        new JobOutline.Target(
            output.topic(),
            output.place(),
            table.isChanging() ? TopicOutput.Kind.CHANGING : TopicOutput.Kind.LOG,
            List.of(mayRepeat ? currentName(table) : table.name()),
            identity.aspects(),
            encoder);
    graph
        .write(target)
        .ifPresent(
            writer -> {
              encoder.prepare();
              graph.addRejects(writer.write(rows, encoder));
            });
  }

  /** Only a step that keeps its rows knows which of its changes alter a row. */
  private LiveTable withoutRepeats(LiveTable table, TableDefinition definition) {
    String name = currentName(table);
    graph.add(
        new JobOutline.Part(
            name,
            definition.place(),
            List.of(table.name()),
            Map.of(),
            true,
            Recall.FROM_STATE,
            null,
            null));
    LiveTable rows = Views.current(graph.step(name), table);
    return new LiveTable(table.name(), rows.schema(), rows.changes());
  }

  private static String currentName(LiveTable table) {
    return table.name() + CURRENT;
  }
}
