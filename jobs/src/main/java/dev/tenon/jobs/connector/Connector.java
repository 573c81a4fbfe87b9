package dev.tenon.jobs.connector;

import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.Source;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.schemas.syntax.OptionKey;
import dev.tenon.schemas.syntax.Section;
import dev.tenon.schemas.text.Typing;
import java.util.List;

/**
 * One kind of source and output. The syntax and the planners know it only by these answers, and
 * hand it only the tables and outputs that it made itself.
 */
public interface Connector {
  /** The keys of a table. The first names the connector. */
  List<OptionKey> tableKeys();

  /** The keys of an output. The first names the connector. */
  List<OptionKey> outputKeys();

  Source table(String name, Section keys, BaseDirectory folder);

  Output output(String table, String place, Section keys, BaseDirectory folder);

  /** Reads all of this connector's tables in one batch. */
  BatchReader batchReader(BatchScope scope);

  /**
   * Refuses a destination that cannot take a batch's rows, before any work is done.
   *
   * @param mayReset whether the user allows rows that are not this pipeline's to be dropped
   */
  BatchWriter batchWriter(Output output, Pipeline pipeline, boolean mayReset, Terminal terminal);

  /** How much an output needs the types of its columns. */
  default Typing typing(Output output, Terminal terminal) {
    return Typing.ALWAYS;
  }

  /** Reads and writes all of this connector's tables in one live job. */
  LiveConnection live(Pipeline pipeline);
}
