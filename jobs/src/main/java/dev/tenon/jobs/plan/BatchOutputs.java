package dev.tenon.jobs.plan;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.file.FileOutput;
import dev.tenon.jobs.kafka.batch.TopicExport;
import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.sql.ConnectorOutput;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.PositionSort;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.Typing;
import java.util.LinkedHashMap;
import java.util.Map;

/** The outputs of a job that ends. None but that of a connector appears before {@link #commit}. */
public final class BatchOutputs implements AutoCloseable {
  private final Pipeline pipeline;
  private final boolean resetOutputs;
  private final Terminal terminal;
  private final Map<Output, FileOutput> files = new LinkedHashMap<>();
  private final Map<Output, TopicExport> topics = new LinkedHashMap<>();

  /** Refuses a bad path or format before any work is done. */
  public BatchOutputs(Pipeline pipeline, boolean resetOutputs, Terminal terminal) {
    this.pipeline = pipeline;
    this.resetOutputs = resetOutputs;
    this.terminal = terminal;
    prepare();
  }

  /** Drops what a job that failed has written. */
  public void startOver() {
    close();
    prepare();
  }

  private void prepare() {
    for (Output output : pipeline.outputs()) {
      try {
        if (output instanceof Output.ToFile file) {
          files.put(output, FileOutput.prepare(file, terminal));
        } else if (output instanceof Output.ToKafka topic) {
          topics.put(output, new TopicExport(pipeline, topic, resetOutputs));
        }
      } catch (UserException e) {
        close();
        throw e.at(output.place());
      }
    }
  }

  static Typing typing(Output output, Terminal terminal) {
    if (!(output instanceof Output.ToFile file)) {
      return Typing.ALWAYS;
    }
    try (FileOutput prepared = FileOutput.prepare(file, terminal)) {
      return prepared.typing();
    } catch (UserException e) {
      throw e.at(output.place());
    }
  }

  /** Where an output goes, as messages say it. */
  public static String target(Output output) {
    if (output instanceof Output.ToFile file) {
      return file.path().equals("-") ? "standard output" : file.path();
    }
    return output instanceof Output.ToKafka topic
        ? "topic " + topic.topic()
        : "the connector " + ((Output.ToConnector) output).options().connector();
  }

  /** Whether {@link #startOver} can drop all that was written. */
  public boolean canStartOver() {
    return pipeline.outputs().stream().noneMatch(Output.ToConnector.class::isInstance);
  }

  /** The name under which an output's rows are counted. */
  public static String countAs(Pipeline pipeline, Output output) {
    return "output-" + pipeline.outputs().indexOf(output);
  }

  /** The tables that are written, and how much all their columns need types. */
  public Map<String, Typing> tables() {
    Map<String, Typing> tables = new LinkedHashMap<>();
    for (Output output : pipeline.outputs()) {
      FileOutput file = files.get(output);
      tables.merge(output.table(), file == null ? Typing.ALWAYS : file.typing(), Typing::orMore);
    }
    return tables;
  }

  public void attach(BatchPlanner planner) {
    for (Output output : pipeline.outputs()) {
      BatchTable table = planner.table(output.table());
      try {
        FileOutput file = files.get(output);
        if (output instanceof Output.ToConnector connector) {
          ConnectorOutput.attach(connector, CountRows.of(table, countAs(pipeline, output)));
          continue;
        }
        if (file == null) {
          requireNonNull(topics.get(output)).attach(CountRows.of(table, countAs(pipeline, output)));
          continue;
        }
        file.attach(
            CountRows.of(
                file.needsOrder() ? PositionSort.restore(table) : table,
                countAs(pipeline, output)));
      } catch (UserException e) {
        throw e.at(output.place());
      }
    }
  }

  /** Returns false if the reader of a pipe left before the end, as {@code head} does. */
  public boolean commit() {
    // Putting a file together can still fail, and no output may have been replaced by then.
    files.values().forEach(FileOutput::assemble);
    topics.values().forEach(TopicExport::commit);
    boolean whole = true;
    for (FileOutput file : files.values()) {
      whole &= file.commit();
    }
    return whole;
  }

  @Override
  public void close() {
    files.values().forEach(FileOutput::close);
    topics.values().forEach(TopicExport::close);
  }
}
