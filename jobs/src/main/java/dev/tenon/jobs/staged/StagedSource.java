package dev.tenon.jobs.staged;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.rows.Tally;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a staged table in one subtask. It stays open, so that it can say LOADED after a restore.
 *
 * @param launch not 0; tells a failover of this job from a restart, which brings its own version
 */
record StagedSource(StagedTable table, LiveStep step, long launch)
    implements Source<Change, SendPasses, List<SendPasses>> {
  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<Change, SendPasses> createReader(SourceReaderContext context) {
    return new StagedReader(
        this, Tally.metrics(context.metricGroup(), step.name()).counter("refresh-failures"));
  }

  @Override
  public SplitEnumerator<SendPasses, List<SendPasses>> createEnumerator(
      SplitEnumeratorContext<SendPasses> context) {
    return restoreEnumerator(
        context, List.of(SendPasses.first(step.resend(), launch, table.file())));
  }

  @Override
  public SplitEnumerator<SendPasses, List<SendPasses>> restoreEnumerator(
      SplitEnumeratorContext<SendPasses> context, List<SendPasses> waiting) {
    return new Enumerator(context, new ArrayList<>(waiting));
  }

  @Override
  public SimpleVersionedSerializer<SendPasses> getSplitSerializer() {
    return new SendPasses.Format();
  }

  @Override
  public SimpleVersionedSerializer<List<SendPasses>> getEnumeratorCheckpointSerializer() {
    return new SendPasses.ListFormat();
  }

  private record Enumerator(SplitEnumeratorContext<SendPasses> context, List<SendPasses> waiting)
      implements SplitEnumerator<SendPasses, List<SendPasses>> {
    @Override
    public void start() {}

    @Override
    public void handleSplitRequest(int subtask, @Nullable String host) {}

    @Override
    public void addSplitsBack(List<SendPasses> splits, int subtask) {
      waiting.addAll(splits);
    }

    @Override
    public void addReader(int subtask) {
      waiting.forEach(split -> context.assignSplit(split, subtask));
      waiting.clear();
    }

    @Override
    public List<SendPasses> snapshotState(long checkpoint) {
      return List.copyOf(waiting);
    }

    @Override
    public void close() {}
  }
}
