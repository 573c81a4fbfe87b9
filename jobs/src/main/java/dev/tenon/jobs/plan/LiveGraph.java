package dev.tenon.jobs.plan;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.format.RejectFormat;
import dev.tenon.jobs.kafka.sink.TopicOutput;
import dev.tenon.jobs.kafka.source.CommandRecordHandler;
import dev.tenon.jobs.kafka.source.RecordHandler;
import dev.tenon.jobs.kafka.source.TopicInput;
import dev.tenon.jobs.kafka.source.WatermarkSettings;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.run.FlushOnDemand;
import dev.tenon.jobs.status.ReportStatus;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.plan.Recall;
import dev.tenon.schemas.UserException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.jspecify.annotations.Nullable;

/** Collects a live job's parts, topics and rejects while it is planned. */
final class LiveGraph {
  private final Pipeline pipeline;
  private final RestoreBindings bindings;
  private final KafkaClients clients;
  private final Map<String, JobOutline.Part> parts = new LinkedHashMap<>();
  private final Map<String, JobOutline.Target> targets = new LinkedHashMap<>();
  private final Map<String, String> topicsRead = new HashMap<>();
  private final List<DataStream<Reject>> rejects = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private final Map<Integer, StreamOperatorFactory<?>> replacements = new HashMap<>();

  LiveGraph(Pipeline pipeline, RestoreBindings bindings) {
    this.pipeline = pipeline;
    this.bindings = bindings;
    this.clients = new KafkaClients(pipeline.live());
    targets.put(
        pipeline.rejectsTopic(),
        new JobOutline.Target(
            pipeline.rejectsTopic(), "", TopicOutput.Kind.REJECTS, List.of(), Map.of(), null));
  }

  LiveStep step(String part) {
    return bindings.step(part);
  }

  Recall recall(String part) {
    return requireNonNull(parts.get(part)).recall();
  }

  void add(JobOutline.Part part) {
    parts.put(part.name(), part);
  }

  LiveResult read(
      StreamExecutionEnvironment env,
      String part,
      String topic,
      RecordHandler intake,
      @Nullable WatermarkSettings timing) {
    topicsRead.put(part, topic);

    return new TopicInput(step(part), clients, topic, bindings.extent(part), intake, timing, false)
        .read(env);
  }

  /** Reads the session commands, whose rejects go under the name of the step that takes them. */
  LiveTable readCommands(StreamExecutionEnvironment env, String part, String taker) {
    String topic = pipeline.sessionCommandsTopic();
    topicsRead.put(taker, topic);
    topicsRead.put(part, topic);
    return new TopicInput(
            step(part),
            clients,
            topic,
            bindings.extent(part),
            new CommandRecordHandler(),
            null,
            true)
        .read(env)
        .table();
  }

  /** Adds a topic to write, and returns its writer unless the plan is only looked at. */
  Optional<TopicOutput> write(JobOutline.Target target) {
    if (targets.putIfAbsent(target.topic(), target) != null) {
      throw new UserException("the job writes topic " + target.topic() + " already")
          .hint("give each output a topic of its own");
    }
    if (topicsRead.containsValue(target.topic())) {
      throw new UserException(
              "the job cannot write topic " + target.topic() + ", since it reads it")
          .hint("a step can read a table by its name, without a topic between them");
    }
    return bindings.output(target.topic());
  }

  void addRejects(DataStream<Reject> more) {
    rejects.add(more);
  }

  /** Tells the user something when the job starts. */
  void warn(String text) {
    warnings.add(text);
  }

  /** Takes operators by the ids of the transformations whose place they take. */
  void replaceOperators(Map<Integer, StreamOperatorFactory<?>> more) {
    replacements.putAll(more);
  }

  /** Writes the rejects, and returns the whole job. */
  StreamGraph finish(StreamExecutionEnvironment env, UnaryOperator<DataStream<Reject>> keeper) {
    DataStream<Reject> all =
        rejects.stream().reduce((some, more) -> some.union(more)).orElseThrow();
    bindings
        .output(pipeline.rejectsTopic())
        .orElseThrow()
        .write(
            new ReportStatus(pipeline, parts.keySet(), topicsRead).after(keeper.apply(all)),
            new RejectFormat(topicsRead));
    StreamGraph job = env.getStreamGraph();
    job.setJobName(pipeline.name());
    replacements.forEach((id, operator) -> job.getStreamNode(id).setOperatorFactory(operator));
    FlushOnDemand.install(job);
    return job;
  }

  JobOutline outline() {
    return new JobOutline(
        List.copyOf(parts.values()), List.copyOf(targets.values()), List.copyOf(warnings));
  }
}
