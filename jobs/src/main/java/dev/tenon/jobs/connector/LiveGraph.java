package dev.tenon.jobs.connector;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.staged.StagedTable;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.plan.Recall;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Collects a live job's parts and rejects while the planner and the connectors add to it. */
public final class LiveGraph {
  private final Pipeline pipeline;
  private final StreamExecutionEnvironment env;
  private final RestoreBindings bindings;
  private final List<TableDefinition> tables;
  private final Map<String, JobOutline.Part> parts = new LinkedHashMap<>();
  private final List<DataStream<Reject>> rejects = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();

  /** Takes the tables that the job is to make. */
  public LiveGraph(
      Pipeline pipeline,
      StreamExecutionEnvironment env,
      RestoreBindings bindings,
      List<TableDefinition> tables) {
    this.pipeline = pipeline;
    this.env = env;
    this.bindings = bindings;
    this.tables = tables;
  }

  public Pipeline pipeline() {
    return pipeline;
  }

  public StreamExecutionEnvironment env() {
    return env;
  }

  public List<TableDefinition> tables() {
    return tables;
  }

  public LiveStep step(String part) {
    return bindings.step(part);
  }

  public Optional<StagedTable> staged(String table) {
    return Optional.ofNullable(bindings.staged().get(table));
  }

  public Recall recall(String part) {
    return requireNonNull(parts.get(part)).recall();
  }

  public void add(JobOutline.Part part) {
    parts.put(part.name(), part);
  }

  public void addRejects(DataStream<Reject> more) {
    rejects.add(more);
  }

  /** Tells the user something when the job starts. */
  public void warn(String text) {
    warnings.add(text);
  }

  /** Those of all parts. */
  public DataStream<Reject> rejects() {
    return rejects.stream().reduce((some, more) -> some.union(more)).orElseThrow();
  }

  public JobOutline outline() {
    return new JobOutline(List.copyOf(parts.values()), List.copyOf(warnings));
  }
}
