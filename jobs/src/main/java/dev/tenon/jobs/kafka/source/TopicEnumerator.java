package dev.tenon.jobs.kafka.source;

import dev.tenon.jobs.kafka.SharedResources;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.types.StringValue;
import org.jspecify.annotations.Nullable;

/** Hands out a topic's partitions, and those that it gains later. */
final class TopicEnumerator implements SplitEnumerator<TopicSplit, TopicEnumerator.Found> {

  /**
   * What is known of the topic.
   *
   * @param id null until the topic exists
   * @param waiting the partitions that no reader has yet
   */
  record Found(@Nullable String id, int partitions, List<TopicSplit> waiting) {}

  /** Tells a reader that it has every partition known so far, which may be none. */
  enum AllAssigned implements SourceEvent {
    EVENT
  }

  private final TopicInput input;
  private final SplitEnumeratorContext<TopicSplit> context;
  private final List<TopicSplit> waiting;
  private final SharedResources.Lease<SharedClients> brokers;
  private TopicWatch.@Nullable Watcher watcher;
  private @Nullable String id;
  private int partitions;

  TopicEnumerator(TopicInput input, SplitEnumeratorContext<TopicSplit> context, Found found) {
    this.input = input;
    this.context = context;
    this.waiting = new ArrayList<>(found.waiting);
    this.brokers = SharedClients.lease(input.clients());
    this.id = found.id;
    this.partitions = found.partitions;
  }

  @Override
  public void start() {
    if (id == null) {
      id = input.extent().id();
    }
    grow(input.extent().ends().size());
    watcher =
        brokers
            .get()
            .watch()
            .watch(input.topic(), seen -> context.runInCoordinatorThread(() -> compare(seen)));
  }

  private void compare(TopicWatch.Shape seen) {
    if (id != null && !id.equals(seen.id())) {
      throw new SuppressRestartsException(LostInput.replaced(input.step().name(), input.topic()));
    }
    id = seen.id();
    grow(seen.partitions());
    context.registeredReaders().keySet().forEach(this::assign);
  }

  private void grow(int count) {
    List<Long> ends = input.extent().ends();
    for (; partitions < count; partitions++) {
      long loadEnd = partitions < ends.size() ? ends.get(partitions) : 0;
      waiting.add(TopicSplit.unread(partitions, 0, loadEnd, input.step().resend()));
    }
  }

  @Override
  public void addReader(int subtask) {
    assign(subtask);
    context.sendEventToSourceReader(subtask, AllAssigned.EVENT);
  }

  /** The table's name shifts the owners, so that small topics do not all load the first subtask. */
  private void assign(int subtask) {
    int shift = Math.floorMod(input.step().name().hashCode(), context.currentParallelism());
    List<TopicSplit> own =
        waiting.stream()
            .filter(split -> (split.partition() + shift) % context.currentParallelism() == subtask)
            .toList();
    if (!own.isEmpty()) {
      waiting.removeAll(own);
      context.assignSplits(new SplitsAssignment<>(Map.of(subtask, own)));
    }
  }

  @Override
  public void addSplitsBack(List<TopicSplit> splits, int subtask) {
    waiting.addAll(splits);
  }

  @Override
  public void handleSplitRequest(int subtask, @Nullable String host) {
    // Readers never ask: partitions are handed out as they are found.
  }

  @Override
  public Found snapshotState(long checkpoint) {
    return new Found(id, partitions, List.copyOf(waiting));
  }

  @Override
  public void close() {
    if (watcher != null) {
      watcher.close();
    }
    brokers.close();
  }

  static final class Serializer extends StateFormat<Found> {
    @Override
    void write(Found found, DataOutput out) throws IOException {
      StringValue.writeString(found.id, out);
      out.writeInt(found.partitions);
      out.writeInt(found.waiting.size());
      for (TopicSplit split : found.waiting) {
        TopicSplit.SERIALIZER.write(split, out);
      }
    }

    @Override
    Found read(int layout, DataInput in) throws IOException {
      String id = StringValue.readString(in);
      int partitions = in.readInt();
      List<TopicSplit> waiting = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        waiting.add(TopicSplit.SERIALIZER.read(layout, in));
      }
      return new Found(id, partitions, waiting);
    }
  }
}
