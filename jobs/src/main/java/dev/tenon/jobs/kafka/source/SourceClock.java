package dev.tenon.jobs.kafka.source;

import dev.tenon.jobs.kafka.source.TimeBoard.Times;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;

/**
 * The event time of one source subtask.
 *
 * <p>A partition's watermark trails its newest time by the lateness: with newest 10.000 and 2s it
 * is 7.999. An idle partition follows the time of the other inputs of the steps that read it, but
 * only as far as they had come when the broker last confirmed that it is read to its end. So it
 * holds nobody back, and a burst that wakes all partitions at once is not late in any of them.
 * Flink is told of idleness only when all inputs of a step are idle and have reached their newest
 * time.
 *
 * <p>A partition that is too many rows ahead of one with a backlog is paused. Counting rows, not
 * time, bounds what a join must buffer however dense or sparse the topics are.
 */
final class SourceClock {
  static final long BEAT_MILLIS = 50;
  static final long ROWS_AHEAD = 100_000;
  private static final long CONFIRM_EVERY_MILLIS = 500;

  /** After a sleep, time stands until the other subtasks have had word and told Flink. */
  private static final long WAKING_MILLIS = 500;

  /** A partition that has just caught up is soon idle, and is waited for this long. */
  private static final long CATCHING_UP_MILLIS = 6000;

  /** A partition that is being read. */
  interface Partition {
    TopicPartition partition();

    /** The next offset to read. */
    long offset();

    /** How many records have been read since the subtask started. */
    long records();

    /** The newest event time read, or {@link Long#MIN_VALUE}. */
    long newest();

    boolean hasBacklog();

    void setPaused(boolean paused);
  }

  private final Timing timing;
  private final TimeBoard board;
  private final long silence;
  private final List<Progress> partitions = new ArrayList<>();
  private long watermark = Long.MIN_VALUE;
  private long followed = Long.MIN_VALUE;
  private long slowest = Long.MIN_VALUE;
  private boolean allQuiet;
  private boolean asleep;
  private long nextBeat = Long.MIN_VALUE;
  private long nextConfirmation = Long.MIN_VALUE;
  private long awakeAt = Long.MIN_VALUE;

  SourceClock(Timing timing, TimeBoard board) {
    this.timing = timing;
    this.board = board;
    Duration idleAfter = timing.idleAfter();
    this.silence =
        idleAfter == null
            ? Long.MAX_VALUE
            : Math.max(idleAfter.toMillis(), timing.lateness().toMillis());
  }

  long watermark() {
    return watermark;
  }

  /** Keeps the watermark where it is for a while. */
  void standUntil(long time) {
    awakeAt = Math.max(awakeAt, time);
  }

  boolean isAsleep() {
    return asleep;
  }

  /**
   * Takes note of what has been read.
   *
   * @param read the subtask's partitions; new ones come last
   * @param ends asks the broker where partitions end, open transactions included
   * @param now in milliseconds, on a clock that never jumps
   */
  void advance(
      List<? extends Partition> read,
      Function<List<TopicPartition>, Map<TopicPartition, Long>> ends,
      long now)
      throws IOException {
    read.subList(partitions.size(), read.size())
        .forEach(added -> partitions.add(new Progress(added, now)));
    partitions.forEach(partition -> partition.update(now));
    boolean beat = now >= nextBeat;
    if (beat) {
      nextBeat = now + BEAT_MILLIS;
      listen(now);
      confirmIdle(ends, now);
    }
    long least = partitions.isEmpty() ? followed : Long.MAX_VALUE;
    boolean quiet = allQuiet;
    for (Progress partition : partitions) {
      partition.pauseIfAhead();
      least = Math.min(least, partition.watermark);
      quiet &= partition.idle;
    }
    if (asleep && !quiet) {
      standUntil(now + WAKING_MILLIS);
    }
    // Each watermark makes the steps sweep their buffers, so they come no faster than the beat.
    if (beat && now >= awakeAt) {
      watermark = Math.max(watermark, least);
    }
    asleep = quiet && watermark >= followed;
  }

  private void listen(long now) throws IOException {
    Times own =
        partitions.stream()
            .map(partition -> partition.times(now))
            .reduce(Times.OF_NO_PARTITION, Times::and);
    List<Times> circles = board.exchange(own, timing.circles());
    allQuiet = circles.stream().anyMatch(Times::allIdle);
    followed =
        circles.stream()
            .filter(circle -> circle.allIdle() == allQuiet)
            .mapToLong(circle -> allQuiet ? circle.newest() : circle.low())
            .max()
            .orElseThrow();
    slowest = circles.stream().mapToLong(Times::behind).min().orElseThrow();
  }

  private void confirmIdle(
      Function<List<TopicPartition>, Map<TopicPartition, Long>> ends, long now) {
    List<Progress> silent =
        partitions.stream().filter(partition -> now - partition.heardAt >= silence).toList();
    boolean holdsBack =
        silent.stream().anyMatch(partition -> partition.idle && partition.watermark < followed);
    if (silent.isEmpty() || (now < nextConfirmation && !holdsBack)) {
      return;
    }
    nextConfirmation = now + CONFIRM_EVERY_MILLIS;
    Map<TopicPartition, Long> confirmed =
        ends.apply(silent.stream().map(partition -> partition.source.partition()).toList());
    for (Progress partition : silent) {
      Long end = confirmed.get(partition.source.partition());
      partition.idle = end != null && end == partition.source.offset();
      if (partition.idle) {
        partition.watermark = Math.max(partition.watermark, followed);
      }
    }
  }

  /** A partition's watermark when it had delivered this many records. */
  private record Mark(long watermark, long records) {}

  private final class Progress {
    private final Partition source;
    private final Deque<Mark> ahead = new ArrayDeque<>();
    private long watermark = Long.MIN_VALUE;
    private long records;
    private long recordsPassed;
    private long heardAt;
    private long behindAt;
    private boolean idle;
    private boolean paused;

    Progress(Partition source, long now) {
      this.source = source;
      this.heardAt = now;
      this.behindAt = now;
    }

    void update(long now) {
      if (source.newest() != Long.MIN_VALUE) {
        long lateness = timing.lateness().plusNanos(999_999).toMillis();
        watermark = Math.max(watermark, source.newest() - lateness - 1);
      }
      if (source.records() > records) {
        records = source.records();
        ahead.add(new Mark(watermark, records));
        heardAt = now;
        idle = false;
      }
      if (!idle && source.hasBacklog()) {
        behindAt = now;
      }
    }

    Times times(long now) {
      boolean behind = !idle && now - behindAt < CATCHING_UP_MILLIS;
      return new Times(
          idle ? Times.NONE : watermark, behind ? watermark : Times.NONE, source.newest());
    }

    void pauseIfAhead() {
      while (!ahead.isEmpty() && ahead.getFirst().watermark <= slowest) {
        recordsPassed = ahead.removeFirst().records;
      }
      boolean tooFar = records - recordsPassed > ROWS_AHEAD / partitions.size();
      if (paused != tooFar) {
        paused = tooFar;
        source.setPaused(tooFar);
      }
    }
  }
}
