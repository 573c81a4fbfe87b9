package dev.tenon.jobs.kafka.source;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.format.KeyForm;
import dev.tenon.jobs.kafka.source.TopicSplit.Pass;
import dev.tenon.jobs.kafka.source.poll.PartitionBatch;
import dev.tenon.jobs.kafka.source.poll.PartitionPoller;
import dev.tenon.jobs.kafka.source.time.ActivityMeter;
import dev.tenon.jobs.kafka.source.time.PartitionActivity;
import dev.tenon.jobs.kafka.source.time.SourceClock;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.live.Reject;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.flink.table.data.TimestampData;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Walks one partition: first again for each added consumer, then on through its news. */
final class PartitionCursor implements SourceClock.Partition, PartitionPoller.Partition {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionCursor.class);
  private static final long RETRY_MILLIS = 3000;

  private final TopicInput input;
  private final TopicSplit restored;
  private final TopicPartition partition;
  private final List<Pass> passes;
  private OptionalLong lag = OptionalLong.empty();
  private long loadEnd;
  private long records;
  private boolean moved;
  private boolean paused;
  private final ActivityMeter meter;

  PartitionCursor(TopicInput input, TopicSplit split) {
    this.input = input;
    this.restored = split;
    this.partition = new TopicPartition(input.topic(), split.partition());
    this.passes = new ArrayList<>(split.passes());
    this.loadEnd = split.loadEnd();
    this.meter = new ActivityMeter(split.activity(), split.loadEnd());
  }

  void open(TopicAdmin topics) {
    if (restored.keyForm() != KeyForm.UNKNOWN) {
      input.intake().expect(restored.keyForm());
    }
    // Compaction may have dropped an old row for a newer one, so history alone is not complete.
    if (isReplaying()) {
      loadEnd = requireNonNull(topics.committedEnds(List.of(partition)).get(partition));
    }
  }

  /** Takes this partition's share of a poll. */
  void read(PartitionBatch polled, ChangeBlock changes, List<Reject> rejects)
      throws InterruptedException {
    Pass pass = passes.get(0);
    long end = isReplaying() ? passes.get(passes.size() - 1).offset() : Long.MAX_VALUE;
    TimestampData newest = pass.newest();

    long now = System.currentTimeMillis();
    for (ConsumerRecord<byte[], byte[]> record : polled.records()) {
      if (record.offset() >= end) {
        break;
      }
      records++;
      try {
        newest = take(record, newest, changes);
      } catch (UserException bad) {
        if (pass.history() == 0) {
          rejects.add(reject(record, bad));
        }
      }
      if (pass.history() == 0) {
        meter.count(record, newest, now);
      }
    }
    long next = polled.next();
    lag = next >= end ? OptionalLong.empty() : polled.lag();
    if (next >= end) {
      passes.remove(0);

    } else {
      passes.set(0, new Pass(pass.history(), next, newest));
    }
    moved |= next >= end || next != pass.offset();
    meter.polled(hasBacklog(), now);
  }

  /** Waits for a schema registry that is down, which is no fault of the record. */
  private @Nullable TimestampData take(
      ConsumerRecord<byte[], byte[]> record, @Nullable TimestampData newest, ChangeBlock changes)
      throws InterruptedException {
    while (true) {
      try {
        return input
            .intake()
            .take(record, passes.get(0).history(), record.offset() < loadEnd, newest, changes);
      } catch (IOException e) {
        LOG.warn(
            "{} waits: {}",
            input.step().name(),
            Terminal.printable(String.valueOf(e.getMessage())));
        Thread.sleep(RETRY_MILLIS);
      }
    }
  }

  private Reject reject(ConsumerRecord<byte[], byte[]> record, UserException why) {
    return new Reject(
        why.getMessage(),
        input.step().name(),
        record.partition(),
        record.offset(),
        null,
        record.key(),
        record.value());
  }

  /** What a checkpoint must keep, if that has changed since the last call. */
  Optional<TopicSplit> splitIfMoved() {
    if (!moved) {
      return Optional.empty();
    }
    moved = false;
    return Optional.of(
        new TopicSplit(
            partition.partition(),
            restored.first(),
            loadEnd,
            restored.generation(),
            input.intake().keyForm(),
            List.copyOf(passes),
            activity()));
  }

  boolean isLoaded() {
    return !isReplaying() && offset() >= loadEnd;
  }

  private boolean isReplaying() {
    return passes.size() > 1;
  }

  @Override
  public TopicPartition partition() {
    return partition;
  }

  @Override
  public long offset() {
    return passes.get(0).offset();
  }

  @Override
  public long records() {
    return records;
  }

  @Override
  public long newest() {
    long least = Long.MAX_VALUE;
    for (Pass pass : passes) {
      TimestampData newest = pass.newest();
      least = Math.min(least, newest == null ? Long.MIN_VALUE : newest.getMillisecond());
    }
    return least;
  }

  @Override
  public boolean hasBacklog() {
    return isReplaying() || lag.orElse(1) > 0;
  }

  /** As the broker last said. */
  long behind() {
    return lag.orElse(0);
  }

  @Override
  public PartitionActivity activity() {
    return meter.activity();
  }

  @Override
  public void forgetActivity() {
    meter.forget();
    moved = true;
  }

  @Override
  public void setPaused(boolean paused) {
    this.paused = paused;
  }

  @Override
  public boolean isPaused() {
    return paused;
  }
}
