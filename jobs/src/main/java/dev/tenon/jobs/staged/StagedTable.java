package dev.tenon.jobs.staged;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Ordering;
import dev.tenon.operators.batch.RowBlock;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.UUID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows in order, in one file of the state directory: each a length and a binary row.
 *
 * @param digest of the rows, by which a restart notices that the table has changed
 */
public record StagedTable(TableSchema schema, String path, String digest) {

  /**
   * Runs the job that the table is planned in.
   *
   * @param directory a place that the client and every task can reach
   */
  public static StagedTable write(BatchTable table, Path directory) throws Exception {
    Path partial = new Path(directory, UUID.randomUUID() + ".partial");
    FileSystem files = partial.getFileSystem();
    try {
      Ordering.gather(table)
          .transform(
              table.name() + ": stage", Types.VOID, new WriteRows(partial, table.schema().width()))
          .setParallelism(1);
      table
          .blocks()
          .getExecutionEnvironment()
          .executeAsync(table.name())
          .getJobExecutionResult()
          .get();
      MessageDigest sha = MessageDigest.getInstance("SHA-256");
      try (InputStream in = new DigestInputStream(files.open(partial), sha)) {
        in.transferTo(OutputStream.nullOutputStream());
      }
      String digest = HexFormat.of().formatHex(sha.digest(), 0, 12);
      Path whole = new Path(directory, digest + ".rows");
      if (!files.exists(whole) && !files.rename(partial, whole)) {
        throw new IOException("cannot write " + whole);
      }
      return new StagedTable(table.schema(), whole.toString(), digest);
    } finally {
      files.delete(partial, false);
    }
  }

  /** The rows as changes, numbered by their offsets, and then LOADED. The stream never ends. */
  public LiveTable read(StreamExecutionEnvironment env, LiveStep step) {
    DataStream<Change> changes =
        env.fromSource(
                new StagedSource(path, step.resend()),
                WatermarkStrategy.noWatermarks(),
                step.name(),
                Change.TYPE)
            .uid(step.uid("staged"))
            .setParallelism(1);
    return new LiveTable(step.name(), schema, changes);
  }

  private static final class WriteRows extends AbstractStreamOperator<Void>
      implements OneInputStreamOperator<RowBlock, Void>, BoundedOneInput {
    private static final long serialVersionUID = 1L;

    private final Path path;
    private final int width;
    private transient @Nullable DataOutputStream file;

    WriteRows(Path path, int width) {
      this.path = path;
      this.width = width;
    }

    @Override
    public void open() throws IOException {
      file =
          new DataOutputStream(
              new BufferedOutputStream(
                  path.getFileSystem().create(path, FileSystem.WriteMode.OVERWRITE)));
    }

    @Override
    public void processElement(StreamRecord<RowBlock> record) throws IOException {
      DataOutputStream out = requireNonNull(file);
      for (RowBlock.Cursor rows = record.getValue().cursor(width); rows.next(); ) {
        out.writeInt(rows.row().getSizeInBytes());
        out.write(Rows.bytes(rows.row()));
      }
    }

    @Override
    public void endInput() throws IOException {
      DataOutputStream out = requireNonNull(file);
      out.writeInt(StagedReader.END);
      out.close();
      file = null;
    }

    @Override
    public void close() throws Exception {
      IOUtils.closeQuietly(file);
      super.close();
    }
  }
}
