package dev.tenon.jobs.staged;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.file.options.FileTable;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.sort.PositionSort;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.plan.PlanNode;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows in order, in a {@link RowFile} that is named after them. Staging the same rows
 * again changes nothing.
 *
 * @param folder a place that the client and every task can reach
 * @param digest of the rows, by which a restart notices that the table has changed
 * @param hasCurrentRows whether it has one row for each key, so that versions can be compared
 */
public record StagedTable(
    TableSchema schema,
    Path folder,
    String digest,
    boolean hasCurrentRows,
    @Nullable Refresh refresh)
    implements Serializable {

  /**
   * The file that is read again when it changes.
   *
   * @param stamp what told its files from others when they were staged
   */
  public record Refresh(FileTable file, String stamp) implements Serializable {}

  /** For a plan that is only looked at. */
  public static StagedTable unread(TableSchema schema) {
    return new StagedTable(schema, new Path("unread"), "", false, null);
  }

  /** Likewise for a file with {@code refresh}. */
  public static StagedTable unread(PlanNode polled, Terminal terminal) {
    try (RefreshedFile file = new RefreshedFile((FileTable) polled, terminal)) {
      return unread(file.schema());
    }
  }

  /** Runs the job that the table is planned in. */
  public static StagedTable write(BatchTable table, boolean hasCurrentRows, Path folder)
      throws Exception {
    String digest =
        stage(
            folder,
            partial -> {
              PositionSort.gather(table)
                  .transform(table.name() + ": stage", Types.VOID, new WriteRows(partial))
                  .setParallelism(1);
              table
                  .blocks()
                  .getExecutionEnvironment()
                  .executeAsync(table.name())
                  .getJobExecutionResult()
                  .get();
            });
    return new StagedTable(table.schema(), folder, digest, hasCurrentRows, null);
  }

  /** Reads a file with {@code refresh} as the job will, without its expressions. */
  public static StagedTable write(PlanNode polled, Terminal terminal, Path folder)
      throws Exception {
    FileTable table = (FileTable) polled;
    try (RefreshedFile file = new RefreshedFile(table, terminal)) {
      TableSchema schema = file.schema();
      String digest = stage(folder, partial -> file.stage(schema, partial));
      return new StagedTable(schema, folder, digest, true, new Refresh(table, file.stamp()));
    }
  }

  private static String stage(Path folder, ThrowingConsumer<Path, Exception> write)
      throws Exception {
    Path partial = new Path(folder, UUID.randomUUID() + ".partial");
    try {
      write.accept(partial);
      String digest = RowFile.digest(partial);
      rename(partial, new Path(folder, digest + ".rows"));
      return digest;
    } finally {
      partial.getFileSystem().delete(partial, false);
    }
  }

  static void rename(Path partial, Path whole) throws IOException {
    if (!whole.getFileSystem().exists(whole) && !whole.getFileSystem().rename(partial, whole)) {
      throw new IOException("cannot write " + whole);
    }
  }

  /** The files that a source's stored splits name; none for state of layout 1. */
  public static List<String> storedFiles(List<byte[]> splits) throws IOException {
    List<String> files = new ArrayList<>();
    for (byte[] split : splits) {
      SimpleVersionedSerialization.readVersionAndDeSerialize(new SendPasses.Format(), split)
          .passes()
          .forEach(pass -> files.add(pass.file()));
    }
    files.removeIf(String::isEmpty);
    return files;
  }

  /** The name of its file. */
  public String file() {
    return digest + ".rows";
  }

  /** Whether a staged file has these rows. */
  public boolean isSameAs(String file) {
    return file.startsWith(digest);
  }

  Path path(String file) {
    return new Path(folder, file);
  }

  /**
   * The rows as changes, numbered by their offsets, and then LOADED. The stream never ends. There
   * are no rejects, but a job needs a stream of them.
   */
  public LiveResult read(StreamExecutionEnvironment env, LiveStep step) {
    StagedSource source = new StagedSource(this, step, ThreadLocalRandom.current().nextLong() | 1);
    SingleOutputStreamOperator<Change> changes =
        env.fromSource(source, WatermarkStrategy.noWatermarks(), step.name(), Change.TYPE)
            .uid(step.uid("staged"))
            .setParallelism(1);
    return new LiveResult(
        new LiveTable(step.name(), schema, changes), changes.getSideOutput(Reject.TAG));
  }

  private static final class WriteRows extends AbstractStreamOperator<Void>
      implements OneInputStreamOperator<Block, Void>, BoundedOneInput {
    private static final long serialVersionUID = 1L;

    private final Path path;

    private transient RowFile.@Nullable Writer file;

    WriteRows(Path path) {
      this.path = path;
    }

    @Override
    public void open() throws IOException {
      file = new RowFile.Writer(path);
    }

    @Override
    public void processElement(StreamRecord<Block> record) throws IOException {
      for (Block.Cursor rows = record.getValue().cursor(); rows.next(); ) {
        requireNonNull(file).add(Change.put(Rows.bytes(rows.row())));
      }
    }

    @Override
    public void endInput() throws IOException {
      requireNonNull(file).finish();
      file = null;
    }

    @Override
    public void close() throws Exception {
      IOUtils.closeQuietly(file);
      super.close();
    }
  }
}
