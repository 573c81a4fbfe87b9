package dev.tenon.jobs.file.read;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/** Hands out pieces in order, each to the next reader that asks. */
final class PieceEnumerator implements SplitEnumerator<PieceSplit, List<PieceSplit>> {
  private final SplitEnumeratorContext<PieceSplit> context;
  private final Deque<PieceSplit> waiting;

  public PieceEnumerator(SplitEnumeratorContext<PieceSplit> context, List<PieceSplit> waiting) {
    this.context = context;
    this.waiting = new ArrayDeque<>(waiting);
  }

  @Override
  public void handleSplitRequest(int reader, @Nullable String host) {
    if (!context.registeredReaders().containsKey(reader)) {
      return;
    }
    if (waiting.isEmpty()) {
      context.signalNoMoreSplits(reader);
    } else {
      context.assignSplit(waiting.remove(), reader);
    }
  }

  @Override
  public void addSplitsBack(List<PieceSplit> splits, int reader) {
    waiting.addAll(splits);
  }

  @Override
  public List<PieceSplit> snapshotState(long checkpoint) {
    return List.copyOf(waiting);
  }

  @Override
  public void start() {}

  @Override
  public void addReader(int reader) {}

  @Override
  public void close() {}
}
