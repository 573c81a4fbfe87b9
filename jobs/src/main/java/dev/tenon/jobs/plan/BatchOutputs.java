package dev.tenon.jobs.plan;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.connector.BatchWriter;
import dev.tenon.jobs.connector.Connector;
import dev.tenon.jobs.connector.CountRows;
import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.syntax.Connectors;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.Typing;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The outputs of a job that ends. Those that are atomic appear only with {@link #commit}. */
public final class BatchOutputs implements AutoCloseable {
  private final Pipeline pipeline;
  private final boolean resetOutputs;
  private final Terminal terminal;
  private final Map<Output, BatchWriter> writers = new LinkedHashMap<>();

  /** Refuses a bad destination before any work is done. */
  public BatchOutputs(Pipeline pipeline, boolean resetOutputs, Terminal terminal) {
    this.pipeline = pipeline;
    this.resetOutputs = resetOutputs;
    this.terminal = terminal;
    startOver();
  }

  /** Drops what a job that failed has written. */
  public void startOver() {
    close();
    try {
      forEach(
          pipeline,
          output ->
              writers.put(
                  output, connector(output).batchWriter(output, pipeline, resetOutputs, terminal)));
    } catch (UserException e) {
      close();
      throw e;
    }
  }

  /** The name under which an output's rows are counted. */
  public static String countAs(Pipeline pipeline, Output output) {
    return "output-" + pipeline.outputs().indexOf(output);
  }

  /** The tables that are written, and how much all their columns need types. */
  public static Map<String, Typing> tables(Pipeline pipeline, Terminal terminal) {
    Map<String, Typing> tables = new LinkedHashMap<>();
    forEach(
        pipeline,
        output ->
            tables.merge(
                output.table(), connector(output).typing(output, terminal), Typing::orMore));
    return tables;
  }

  public void attach(BatchPlanner planner) {
    forEach(
        pipeline,
        output ->
            requireNonNull(writers.get(output))
                .attach(CountRows.of(planner.table(output.table()), countAs(pipeline, output))));
  }

  /** See {@link BatchWriter#commit}. */
  public boolean commit() {
    writers.values().forEach(BatchWriter::prepareCommit);
    List<BatchWriter> ordered = new ArrayList<>(writers.values());
    ordered.sort(Comparator.comparing(writer -> !writer.mayFailToCommit()));
    boolean whole = true;
    for (BatchWriter writer : ordered) {
      whole &= writer.commit();
    }
    return whole;
  }

  @Override
  public void close() {
    writers.values().forEach(BatchWriter::close);
    writers.clear();
  }

  private static Connector connector(Output output) {
    return Connectors.named(output.connector());
  }

  /** Gives a refusal its output's place, if it has no closer one. */
  static void forEach(Pipeline pipeline, Consumer<Output> action) {
    for (Output output : pipeline.outputs()) {
      try {
        action.accept(output);
      } catch (UserException e) {
        throw e.at(output.place());
      }
    }
  }
}
