package dev.tenon.jobs.kafka.connector;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.connector.HostConnection;
import dev.tenon.jobs.connector.JobOutline;
import dev.tenon.jobs.connector.LiveGraph;
import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.format.RecordEncoder;
import dev.tenon.jobs.kafka.format.RecordFormats;
import dev.tenon.jobs.kafka.format.RejectFormat;
import dev.tenon.jobs.kafka.format.SessionFormat;
import dev.tenon.jobs.kafka.options.KafkaSyntax;
import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.kafka.options.TopicTarget;
import dev.tenon.jobs.kafka.sink.TopicOutput;
import dev.tenon.jobs.kafka.source.CommandRecordHandler;
import dev.tenon.jobs.kafka.source.PutRules;
import dev.tenon.jobs.kafka.source.RecordHandler;
import dev.tenon.jobs.kafka.source.RowRecordHandler;
import dev.tenon.jobs.kafka.source.TopicExtent;
import dev.tenon.jobs.kafka.source.TopicInput;
import dev.tenon.jobs.kafka.source.time.WatermarkSettings;
import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.SessionsDefinition;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.status.ReportStatus;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.live.UpsertRule;
import dev.tenon.operators.live.keyed.Upserts;
import dev.tenon.operators.plan.LiveForm;
import dev.tenon.operators.plan.Recall;
import dev.tenon.operators.plan.StoredIdentity;
import dev.tenon.operators.session.SessionCommand;
import dev.tenon.operators.session.SessionJoins;
import dev.tenon.operators.view.Views;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.jspecify.annotations.Nullable;

/** The topics that one live job reads and writes. */
public final class LiveTopics implements HostConnection {
  private static final String SESSIONS = "(sessions)";

  private final Pipeline pipeline;
  private final KafkaClients clients;
  private final Map<String, TopicExtent> extents;
  private final Map<String, TopicOutput> writers;
  private final Map<String, ReadTopic> read = new LinkedHashMap<>();
  private final Map<String, WrittenTopic> written = new LinkedHashMap<>();
  private final Map<String, LiveTable> current = new HashMap<>();
  private @Nullable WatermarkGroups groups;

  /**
   * @param extents by part; one that is missing reads an empty topic
   * @param writers by topic; nothing is written to one that is missing
   */
  public LiveTopics(
      Pipeline pipeline, Map<String, TopicExtent> extents, Map<String, TopicOutput> writers) {
    this.pipeline = pipeline;
    this.clients = new KafkaClients(pipeline.live());
    this.extents = extents;
    this.writers = writers;
    add(
        new WrittenTopic(
            pipeline.rejectsTopic(), "", TopicOutput.Kind.REJECTS, List.of(), Map.of(), null));
  }

  /** What has been planned to be read, by part. */
  public Map<String, ReadTopic> readTopics() {
    return read;
  }

  /** What has been planned to be written. */
  public Collection<WrittenTopic> writtenTopics() {
    return written.values();
  }

  @Override
  public String connector() {
    return KafkaSyntax.NAME;
  }

  @Override
  public Read read(LiveGraph graph, TableDefinition table) {
    String name = table.name();
    KafkaTable topic = (KafkaTable) table.step();
    if (groups == null) {
      groups = new WatermarkGroups(pipeline, graph.tables());
    }
    RowRecordHandler handler = RowRecordHandler.of(name, topic, pipeline.live());
    LiveResult rows =
        read(
            graph,
            name,
            new ReadTopic(topic.topic(), topic.start(), topic.zone(), false),
            handler,
            groups.timing(name, topic));
    PutRules rules = handler.rules();
    UpsertRule completion = rules.completion();
    if (completion != null) {
      graph.addRejects(rows.rejects());
      rows = Upserts.apply(graph.step(name), "completion", rows.table(), completion);
    }
    String description =
        "%s, read from topic %s as %s; state: an offset for each partition%s"
            .formatted(
                topic.key().isEmpty() ? "log" : "changing table",
                topic.topic(),
                Choices.spell(topic.format()),
                rules.isEmpty() ? "" : ", and each key's row");
    return new Read(new LiveForm(rows, Recall.READS_AGAIN, description), rules.newest());
  }

  private LiveResult read(
      LiveGraph graph,
      String part,
      ReadTopic topic,
      RecordHandler handler,
      @Nullable WatermarkSettings timing) {
    read.put(part, topic);
    TopicExtent extent = extents.getOrDefault(part, TopicExtent.MISSING);
    return new TopicInput(
            graph.step(part),
            clients,
            topic.topic(),
            extent,
            handler,
            timing,
            part.equals(JobOutline.COMMANDS))
        .read(graph.env());
  }

  /** Adds a topic to write, and returns its writer unless the plan is only looked at. */
  private Optional<TopicOutput> add(WrittenTopic target) {
    if (written.putIfAbsent(target.topic(), target) != null) {
      throw new UserException("the job writes topic " + target.topic() + " already")
          .hint("give each output a topic of its own");
    }
    if (read.values().stream().anyMatch(source -> source.topic().equals(target.topic()))) {
      throw new UserException(
              "the job cannot write topic " + target.topic() + ", since it reads it")
          .hint("a step can read a table by its name, without a topic between them");
    }
    return Optional.ofNullable(writers.get(target.topic()));
  }

  @Override
  public void writeRejects(LiveGraph graph, DataStream<Reject> rejects) {
    Map<String, String> topics = new HashMap<>();
    read.forEach((part, source) -> topics.put(part, source.topic()));
    if (pipeline.sessions() != null) {
      // A command's reject goes under the name of the step that took it.
      topics.put(SESSIONS, pipeline.sessionCommandsTopic());
    }
    List<String> parts = graph.outline().parts().stream().map(JobOutline.Part::name).toList();
    requireNonNull(writers.get(pipeline.rejectsTopic()))
        .write(new ReportStatus(pipeline, parts, topics).after(rejects), new RejectFormat(topics));
  }

  @Override
  public void serveSessions(
      LiveGraph graph, SessionsDefinition sessions, Map<String, LiveTable> joinable) {
    ReadTopic topic = new ReadTopic(pipeline.sessionCommandsTopic(), null, null, true);
    LiveTable records =
        read(graph, JobOutline.COMMANDS, topic, new CommandRecordHandler(), null).table();
    graph.add(
        new JobOutline.Part(
            JobOutline.COMMANDS, sessions.place(), List.of(), Map.of(), false, Recall.READS_AGAIN));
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
            Stream.concat(joinable.keySet().stream(), Stream.of(JobOutline.COMMANDS)).toList(),
            definition,
            true,
            Recall.FROM_STATE));
    WrittenTopic rows =
        new WrittenTopic(
            pipeline.sessionRowsTopic(),
            sessions.place(),
            TopicOutput.Kind.CHANGING,
            List.of(SESSIONS),
            Map.of("format", Choices.spell(sessions.format())),
            null);
    add(rows).ifPresent(writer -> graph.addRejects(writer.write(SESSIONS, joined.rows(), format)));
  }

  @Override
  public void write(LiveGraph graph, Output to, LiveTable table) {
    TopicTarget output = (TopicTarget) to;
    TableDefinition definition = pipeline.table(output.table());
    boolean sendsNetChanges =
        graph.recall(output.table()) == Recall.FROM_STATE && !definition.hasExpressions();
    boolean mayRepeat = table.isChanging() && !sendsNetChanges;
    LiveTable rows =
        mayRepeat
            ? current.computeIfAbsent(
                table.name(), name -> withoutRepeats(graph, table, definition))
            : table;
    RecordEncoder encoder =
        RecordFormats.encoder(output, rows.schema(), pipeline.live().schemaRegistry());
    StoredIdentity identity = new StoredIdentity();
    identity.add("table", output.table());
    identity.add("format", Choices.spell(output.format()));
    identity.add("key", rows.schema().key());
    WrittenTopic target =
        new WrittenTopic(
            output.topic(),
            output.place(),
            table.isChanging() ? TopicOutput.Kind.CHANGING : TopicOutput.Kind.LOG,
            List.of(mayRepeat ? currentName(table) : table.name()),
            identity.aspects(),
            encoder);
    add(target)
        .ifPresent(
            writer -> {
              encoder.prepare();
              graph.addRejects(writer.write(rows, encoder));
            });
  }

  /** Only a step that keeps its rows knows which of its changes alter a row. */
  private LiveTable withoutRepeats(LiveGraph graph, LiveTable table, TableDefinition definition) {
    String name = currentName(table);
    graph.add(
        new JobOutline.Part(
            name, definition.place(), List.of(table.name()), Map.of(), true, Recall.FROM_STATE));
    LiveTable rows = Views.current(graph.step(name), table);
    return new LiveTable(table.name(), rows.schema(), rows.changes());
  }

  private static String currentName(LiveTable table) {
    return table.name() + JobOutline.CURRENT;
  }
}
