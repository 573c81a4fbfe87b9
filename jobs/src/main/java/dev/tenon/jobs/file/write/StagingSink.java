package dev.tenon.jobs.file.write;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.file.format.Location;
import dev.tenon.operators.batch.block.Block;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.slf4j.LoggerFactory;

/**
 * Has each task write its blocks to files of its own in a scratch directory. A task that is run
 * again writes the same files again.
 *
 * @param label what messages call the output
 * @param branch which of the output's sinks this is, of so many {@code branches}
 */
public record StagingSink(String label, StagingSink.TaskFiles files, int branch, int branches)
    implements Sink<Block> {
  /** Opens one task's files. */
  public interface TaskFiles extends Serializable {
    Encoding.Writer open(int task) throws IOException;
  }

  /** A failure to write, in words that name the output and not its scratch file. */
  public static IOException failure(String label, IOException cause) {
    IOException failure = new IOException("cannot write " + label + ": " + Location.reason(cause));
    failure.addSuppressed(cause);
    return failure;
  }

  @Override
  public SinkWriter<Block> createWriter(WriterInitContext context) throws IOException {
    int task = context.getTaskInfo().getIndexOfThisSubtask();
    try {
      return new TaskWriter(label, files.open(task * branches + branch));
    } catch (IOException e) {
      throw failure(label, e);
    }
  }

  public static final class TaskWriter implements SinkWriter<Block> {
    private final String label;
    private final Encoding.Writer writer;
    private boolean closed;

    public TaskWriter(String label, Encoding.Writer writer) {
      this.label = label;
      this.writer = writer;
    }

    @Override
    public void write(Block block, Context context) throws IOException {
      try {
        if (block.rowCount() > 0) {
          writer.write(block);
        }
      } catch (IOException e) {
        throw failure(label, e);
      }
    }

    @Override
    public void flush(boolean endOfInput) throws IOException {
      try {
        if (endOfInput) {
          closed = true;
          writer.close();
        }
      } catch (IOException e) {
        throw failure(label, e);
      }
    }

    /** Gives up a file that was not finished. Flink stops the whole TaskManager if this throws. */
    @Override
    public void close() {
      try {
        if (!closed) {
          writer.close();
        }
      } catch (IOException | RuntimeException e) {
        LoggerFactory.getLogger(StagingSink.class)
            .debug("cannot close the unfinished {}", label, e);
      }
    }
  }
}
