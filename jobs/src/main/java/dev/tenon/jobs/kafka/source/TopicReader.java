package dev.tenon.jobs.kafka.source;

import dev.tenon.jobs.kafka.KafkaClients;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.RichSourceReaderContext;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;

/**
 * The task's side of the source. It sends what its {@link TopicFetcher} has read, a whole fetch at
 * a time, so that a checkpoint always falls between two fetches.
 */
final class TopicReader implements SourceReader<Readings, TopicSplit> {
  private final int resend;
  private final TopicFetcher fetcher;
  private final Thread thread;
  private final Map<Integer, TopicSplit> splits = new TreeMap<>();

  TopicReader(TopicInput input, RichSourceReaderContext context) {
    resend = input.step().resend();
    Timing timing = input.timing();
    TimeBoard board =
        new TimeBoard(
            ((StreamingRuntimeContext) context.getRuntimeContext()).getGlobalAggregateManager(),
            input.step().name(),
            context.getIndexOfSubtask(),
            context.currentParallelism());
    fetcher = new TopicFetcher(input, timing == null ? null : new SourceClock(timing, board));
    thread = new Thread(fetcher, "Read " + input.topic() + " #" + context.getIndexOfSubtask());
    thread.setDaemon(true);
  }

  @Override
  public void start() {
    // Reading starts once every partition is known, or time could pass one that comes later.
  }

  @Override
  public void handleSourceEvents(SourceEvent allAssigned) {
    if (thread.getState() == Thread.State.NEW) {
      thread.start();
    }
  }

  @Override
  public void addSplits(List<TopicSplit> added) {
    for (TopicSplit stored : added) {
      TopicSplit split = stored.resentFor(resend);
      splits.put(split.partition(), split);
      fetcher.add(split);
    }
  }

  @Override
  public InputStatus pollNext(ReaderOutput<Readings> output) {
    TopicFetcher.Fetch fetch = fetcher.next();
    if (fetch == null) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    output.collect(fetch.readings());
    fetch.splits().forEach(split -> splits.put(split.partition(), split));
    return InputStatus.MORE_AVAILABLE;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return fetcher.available();
  }

  @Override
  public List<TopicSplit> snapshotState(long checkpoint) {
    return List.copyOf(splits.values());
  }

  @Override
  public void notifyNoMoreSplits() {
    // A topic can always gain partitions.
  }

  @Override
  public void close() throws InterruptedException {
    thread.interrupt();
    thread.join(KafkaClients.PATIENCE.toMillis());
  }
}
