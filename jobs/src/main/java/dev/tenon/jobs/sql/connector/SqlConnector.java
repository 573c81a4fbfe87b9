package dev.tenon.jobs.sql.connector;

import dev.tenon.jobs.connector.BaseDirectory;
import dev.tenon.jobs.connector.BatchReader;
import dev.tenon.jobs.connector.BatchScope;
import dev.tenon.jobs.connector.BatchWriter;
import dev.tenon.jobs.connector.Connector;
import dev.tenon.jobs.connector.JobOutline;
import dev.tenon.jobs.connector.LiveConnection;
import dev.tenon.jobs.connector.LiveGraph;
import dev.tenon.jobs.connector.SourceKeys;
import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.Source;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.plan.Recall;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Durations;
import dev.tenon.schemas.syntax.OptionKey;
import dev.tenon.schemas.syntax.Section;
import dev.tenon.schemas.syntax.TimeKeys;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Anything that has a Flink SQL connector on the class path. */
public final class SqlConnector implements Connector, LiveConnection {
  static final String NAME = "connector";

  private static final OptionKey OPTIONS =
      OptionKey.of(
          NAME,
          OptionKey.Shape.PAIRS,
          "OPTION=VALUE",
          "The options of a Flink SQL connector on the class path.");

  @Override
  public List<OptionKey> tableKeys() {
    return List.of(
        OPTIONS,
        SourceKeys.COLUMNS,
        SourceKeys.KEY,
        SourceKeys.TIME,
        OptionKey.text(
            "lateness", "DURATION", "How far out of order its rows may be. Default: 1s."),
        TimeKeys.TIMEZONE);
  }

  @Override
  public List<OptionKey> outputKeys() {
    return List.of(OPTIONS, SourceKeys.COLUMNS, SourceKeys.KEY);
  }

  @Override
  public Source table(String name, Section keys, BaseDirectory folder) {
    if (!keys.has("columns")) {
      throw keys.refusal("a connector table needs columns");
    }
    try {
      TableSchema schema =
          TableSchema.of(name, SourceKeys.columns(keys)).withKey(keys.names("key"));
      return ConnectorTable.of(
          options(keys),
          keys.has("time") ? schema.withTime(keys.text("time")) : schema,
          keys.optional("lateness", Durations::parse).orElse(Duration.ofSeconds(1)),
          TimeKeys.zone(keys));
    } catch (UserException e) {
      throw e.at(keys.value("connector").place());
    }
  }

  @Override
  public Output output(String table, String place, Section keys, BaseDirectory folder) {
    return new ConnectorTarget(
        table, place, options(keys), SourceKeys.columns(keys), keys.names("key"));
  }

  private static ConnectorOptions options(Section keys) {
    Map<String, String> options = SourceKeys.flattened(keys.entries("connector"));
    if (!options.containsKey("connector")) {
      throw keys.refusal("the options do not name a connector")
          .hint("write them as in connector: {connector: jdbc, url: .., table-name: ..}");
    }
    return new ConnectorOptions(options);
  }

  @Override
  public BatchReader batchReader(BatchScope scope) {
    return (table, versions) -> ((ConnectorTable) table.step()).batch(scope.env());
  }

  @Override
  public BatchWriter batchWriter(
      Output output, Pipeline pipeline, boolean mayReset, Terminal terminal) {
    return table -> ConnectorOutput.attach((ConnectorTarget) output, table);
  }

  @Override
  public LiveConnection live(Pipeline pipeline) {
    return this;
  }

  @Override
  public Read read(LiveGraph graph, TableDefinition table) {
    return new Read(
        ((ConnectorTable) table.step()).live(graph.env(), graph.step(table.name())), null);
  }

  /** To the job such an output is one more table, which cannot be made again. */
  @Override
  public void write(LiveGraph graph, Output output, LiveTable table) {
    ConnectorTarget target = (ConnectorTarget) output;
    long earlier =
        graph.pipeline().outputs().stream()
            .filter(
                other -> other instanceof ConnectorTarget && other.table().equals(output.table()))
            .takeWhile(other -> !other.equals(output))
            .count();
    String name =
        "%s to %s %d".formatted(output.table(), target.options().connector(), earlier + 1);
    graph.add(
        new JobOutline.Part(
            name,
            output.place(),
            List.of(output.table()),
            Map.of("connector", target.options().toString()),
            table.isChanging(),
            Recall.NEVER));
    graph.addRejects(ConnectorOutput.attach(graph.step(name), target, table));
  }
}
