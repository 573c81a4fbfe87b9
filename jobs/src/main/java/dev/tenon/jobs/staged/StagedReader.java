package dev.tenon.jobs.staged;

import dev.tenon.operators.live.Change;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.Counter;
import org.jspecify.annotations.Nullable;

/**
 * Sends each pass over a staged table's rows, then LOADED and the end of time, and then the changes
 * of any later version. An idle file would count as silent, and its newest row would make a log's
 * next ones late.
 */
final class StagedReader implements SourceReader<Change, SendPasses> {
  private final StagedSource source;
  private final StagedTable table;
  private final Counter failures;
  private final List<SendPasses.Pass> passes = new ArrayList<>();
  private final Queue<StagedVersions.Version> found = new ConcurrentLinkedQueue<>();
  private final Set<String> used = new HashSet<>();
  private final NavigableMap<Long, Set<String>> unusedByCheckpoint = new TreeMap<>();
  private volatile CompletableFuture<Void> available = new CompletableFuture<>();
  private volatile @Nullable Throwable failure;
  private @Nullable Thread finder;
  private RowFile.@Nullable Reader file;
  private int generation;
  private long launch;
  private boolean loaded;

  StagedReader(StagedSource source, Counter failures) {
    this.source = source;
    this.table = source.table();
    this.failures = failures;
  }

  @Override
  public void start() {}

  @Override
  public void addSplits(List<SendPasses> splits) {
    for (SendPasses stored : splits) {
      SendPasses split =
          stored
              .withFiles(name -> name.isEmpty() || table.isSameAs(name) ? table.file() : name)
              .upTo(source.step().resend());
      generation = split.generation();
      passes.addAll(split.passes());
      launch = table.isSameAs(split.last().file()) ? source.launch() : split.launch();
      boolean outdated = launch != source.launch();
      if (outdated || table.refresh() != null) {
        StagedVersions versions =
            new StagedVersions(source.step().name(), table, split.last().file(), failures);
        finder = new Thread(() -> find(versions, outdated), "Refresh " + source.step().name());
        finder.setDaemon(true);
        finder.start();
      }
      available.complete(null);
    }
  }

  private void find(StagedVersions versions, boolean outdated) {
    try {
      if (outdated) {
        offer(versions.planned());
      }
      if (table.refresh() != null) {
        versions.follow(table.refresh(), this::offer);
      }
    } catch (Throwable e) {
      failure = e;
      available.complete(null);
    }
  }

  private void offer(StagedVersions.Version version) {
    found.add(version);
    available.complete(null);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<Change> output) throws IOException {
    if (!passes.isEmpty() && sendNext(output)) {
      return InputStatus.MORE_AVAILABLE;
    }
    // The finder completes whichever future it sees, so the next one is in place before a look.
    if (available.isDone()) {
      available = new CompletableFuture<>();
    }
    if (failure != null) {
      throw new IOException("cannot compare the versions of " + source.step().name(), failure);
    }
    StagedVersions.Version version = found.poll();
    if (version != null) {
      passes.clear();
      passes.add(new SendPasses.Pass(version.changes(), 0, 0, SendPasses.ALL));
      passes.add(new SendPasses.Pass(version.rows(), 0, SendPasses.ALL, SendPasses.ALL));
      launch = source.launch();
      return InputStatus.MORE_AVAILABLE;
    }
    if (!loaded && launch == source.launch()) {
      loaded = true;
      output.collect(Change.LOADED);
      output.emitWatermark(Watermark.MAX_WATERMARK);
    }
    return InputStatus.NOTHING_AVAILABLE;
  }

  /** False once every pass is over. */
  private boolean sendNext(ReaderOutput<Change> output) throws IOException {
    SendPasses.Pass pass = passes.get(0);
    if (file == null) {
      used.add(pass.file());
      if (pass.next() < pass.end()) {
        file = new RowFile.Reader(table.path(pass.file()));
        for (long row = 0; row < pass.next(); row++) {
          file.next();
        }
      }
    }
    Change row = file != null && pass.next() < pass.end() ? file.next() : null;
    if (row != null) {
      output.collect(new Change(row.kind(), row.row(), 0, pass.next(), pass.history()));
      passes.set(0, pass.at(pass.next() + 1));
      return true;
    }
    closeFile();
    if (passes.size() == 1) {
      passes.set(0, pass.at(SendPasses.ALL));
      return false;
    }
    passes.remove(0);
    return true;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return available;
  }

  @Override
  public List<SendPasses> snapshotState(long checkpoint) {
    Set<String> unused = new HashSet<>(used);
    passes.forEach(pass -> unused.remove(pass.file()));
    used.removeAll(unused);
    unusedByCheckpoint.put(checkpoint, unused);
    return passes.isEmpty()
        ? List.of()
        : List.of(new SendPasses(generation, launch, List.copyOf(passes)));
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws IOException {
    NavigableMap<Long, Set<String>> due = unusedByCheckpoint.headMap(checkpoint, true);
    for (String name :
        due.values().stream().flatMap(Set::stream).filter(StagedVersions::isOwn).toList()) {
      Path path = table.path(name);
      path.getFileSystem().delete(path, false);
    }
    due.clear();
  }

  @Override
  public void notifyNoMoreSplits() {}

  private void closeFile() throws IOException {
    if (file != null) {
      file.close();
      file = null;
    }
  }

  @Override
  public void close() throws IOException {
    if (finder != null) {
      finder.interrupt();
    }
    closeFile();
  }
}
