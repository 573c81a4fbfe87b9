package dev.tenon.jobs.staged;

import dev.tenon.operators.live.Change;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/**
 * Sends each pass over a staged table's rows, then LOADED and the end of time. An idle file would
 * count as silent, and its newest row would make a log's next ones late.
 */
final class StagedReader implements SourceReader<Change, Passes> {
  /** In place of a row's length, the end of the file. */
  static final int END = -1;

  private final Path path;
  private final int resend;
  private final List<Passes.Pass> passes = new ArrayList<>();
  private CompletableFuture<Void> available = new CompletableFuture<>();
  private @Nullable DataInputStream file;
  private int generation;
  private boolean loaded;

  StagedReader(String path, int resend) {
    this.path = new Path(path);
    this.resend = resend;
  }

  @Override
  public void start() {}

  @Override
  public void addSplits(List<Passes> splits) {
    for (Passes split : splits) {
      generation = split.upTo(resend).generation();
      passes.addAll(split.upTo(resend).passes());
      available.complete(null);
    }
  }

  @Override
  public InputStatus pollNext(ReaderOutput<Change> output) throws IOException {
    if (passes.isEmpty() || loaded) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    Passes.Pass pass = passes.get(0);
    if (file == null) {
      file = new DataInputStream(new BufferedInputStream(path.getFileSystem().open(path)));
      for (long row = 0; row < pass.next(); row++) {
        file.skipNBytes(file.readInt());
      }
    }
    int length = pass.next() < pass.end() ? file.readInt() : END;
    if (length != END) {
      byte[] row = new byte[length];
      file.readFully(row);
      output.collect(new Change(Change.Kind.PUT, row, 0, pass.next(), pass.history()));
      passes.set(0, new Passes.Pass(pass.history(), pass.next() + 1, pass.end()));
      return InputStatus.MORE_AVAILABLE;
    }
    close();
    if (passes.size() > 1) {
      passes.remove(0);
      return InputStatus.MORE_AVAILABLE;
    }
    loaded = true;
    available = new CompletableFuture<>();
    output.collect(Change.LOADED);
    output.emitWatermark(Watermark.MAX_WATERMARK);
    return InputStatus.NOTHING_AVAILABLE;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return available;
  }

  @Override
  public List<Passes> snapshotState(long checkpoint) {
    return passes.isEmpty() ? List.of() : List.of(new Passes(generation, List.copyOf(passes)));
  }

  @Override
  public void notifyNoMoreSplits() {}

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
      file = null;
    }
  }
}
