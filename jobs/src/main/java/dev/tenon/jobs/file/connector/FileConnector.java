package dev.tenon.jobs.file.connector;

import dev.tenon.jobs.connector.BaseDirectory;
import dev.tenon.jobs.connector.BatchReader;
import dev.tenon.jobs.connector.BatchScope;
import dev.tenon.jobs.connector.BatchWriter;
import dev.tenon.jobs.connector.Connector;
import dev.tenon.jobs.connector.LiveConnection;
import dev.tenon.jobs.connector.LiveGraph;
import dev.tenon.jobs.file.FileOutput;
import dev.tenon.jobs.file.options.FileSyntax;
import dev.tenon.jobs.file.options.FileTarget;
import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.Source;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.plan.LiveForm;
import dev.tenon.operators.plan.Recall;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.syntax.OptionKey;
import dev.tenon.schemas.syntax.Section;
import dev.tenon.schemas.text.Typing;
import java.util.List;

/** Files, directories of parts, globs, and standard input and output. */
public final class FileConnector implements Connector, LiveConnection {
  @Override
  public List<OptionKey> tableKeys() {
    return FileSyntax.TABLE;
  }

  @Override
  public List<OptionKey> outputKeys() {
    return FileSyntax.OUTPUT;
  }

  @Override
  public Source table(String name, Section keys, BaseDirectory folder) {
    return FileSyntax.table(keys, folder);
  }

  @Override
  public Output output(String table, String place, Section keys, BaseDirectory folder) {
    return FileSyntax.output(table, place, keys.text("file"), folder, keys);
  }

  @Override
  public BatchReader batchReader(BatchScope scope) {
    return new FileBatchReader(scope);
  }

  @Override
  public BatchWriter batchWriter(
      Output output, Pipeline pipeline, boolean mayReset, Terminal terminal) {
    return FileOutput.prepare((FileTarget) output, terminal);
  }

  @Override
  public Typing typing(Output output, Terminal terminal) {
    try (FileOutput file = FileOutput.prepare((FileTarget) output, terminal)) {
      return file.typing();
    }
  }

  @Override
  public LiveConnection live(Pipeline pipeline) {
    return this;
  }

  @Override
  public Read read(LiveGraph graph, TableDefinition table) {
    LiveResult rows =
        graph.staged(table.name()).orElseThrow().read(graph.env(), graph.step(table.name()));
    String description =
        "changing table, read from its file whenever that has changed; state: a copy of its rows";
    return new Read(new LiveForm(rows, Recall.READS_AGAIN, description), null);
  }

  @Override
  public void write(LiveGraph graph, Output output, LiveTable table) {
    throw new UserException(
            "cannot write %s to a file: a file appears when its job ends, and this job does not"
                .formatted(output.table()))
        .hint("write it to a topic, or give every Kafka table an as-of time");
  }
}
