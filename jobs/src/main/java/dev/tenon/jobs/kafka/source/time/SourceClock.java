package dev.tenon.jobs.kafka.source.time;

import dev.tenon.jobs.status.PartitionState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The event time of one source subtask, and the one judge of whether its partitions are idle.
 *
 * <p>A partition's watermark trails its newest time by the lateness: with newest 10.000 and 2s it
 * is 7.999. An idle partition follows the time of the other inputs of the steps that read it, but
 * only as far as they had come when the broker was last asked and confirmed that it is read to its
 * end. So it holds nobody back, and a burst that wakes all partitions at once is not late in any of
 * them. Flink is told of idleness only when all inputs of a step are idle and have reached their
 * newest time.
 *
 * <p>Silence counts from the last record or the end of the last outage, whichever is later. A busy
 * partition is stalled, not idle, if another has gone on for longer than the lateness, both by the
 * wall clock and in event time. Its watermark then stands.
 *
 * <p>A partition that is too many rows ahead of one with a backlog is paused. Counting rows, not
 * time, bounds what a join must buffer however dense or sparse the topics are.
 */
public final class SourceClock implements AutoCloseable {
  public static final long BEAT_MILLIS = 50;
  public static final long SLEEPING_BEAT_MILLIS = 200;
  static final long ROWS_AHEAD = 100_000;
  private static final long CONFIRM_EVERY_MILLIS = 500;

  /** After a sleep, the watermark is held until the other subtasks have heard and told Flink. */
  private static final long WAKING_MILLIS =
      2 * WatermarkExchange.RESTING_MILLIS + 2 * SLEEPING_BEAT_MILLIS;

  /** A partition that has just caught up is soon idle, and is waited for this long. */
  private static final long CATCHING_UP_MILLIS = 6000;

  /** How long past its lateness a busy partition waits to see whether another goes on. */
  private static final long STALL_MARGIN_MILLIS = 2000;

  /** A partition that is being read. */
  public interface Partition {
    TopicPartition partition();

    /** The next offset to read. */
    long offset();

    /** How many records have been read since the subtask started. */
    long records();

    /** The newest event time read, or {@link Long#MIN_VALUE}. */
    long newest();

    boolean hasBacklog();

    PartitionActivity activity();

    /** It has been silent for too long to count as busy, also after a restart. */
    void forgetActivity();

    void setPaused(boolean paused);
  }

  private final WatermarkExchange.Seat board;
  private final EndOffsets ends;
  private final long lateness;
  private final long idleAfter;
  private final long stallAfter;
  private final List<Progress> partitions = new ArrayList<>();
  private long watermark = Long.MIN_VALUE;
  private long strictWatermark = Long.MIN_VALUE;
  private long followed = Long.MIN_VALUE;
  private PartitionTimes all = PartitionTimes.UNKNOWN;
  private long anyHeardAt;
  private long quietGroups;
  private boolean asleep;
  private long nextBeat = Long.MIN_VALUE;
  private long awakeAt = Long.MIN_VALUE;

  public SourceClock(WatermarkSettings timing, WatermarkExchange.Seat board, EndOffsets ends) {
    this.board = board;
    this.ends = ends;
    this.lateness = timing.lateness().plusNanos(999_999).toMillis();
    this.idleAfter = Math.max(timing.silence().idleAfter().toMillis(), lateness);
    this.stallAfter = timing.silence().stallAfter().toMillis();
  }

  public long watermark() {
    return watermark;
  }

  /** What the watermark would be if no partition ever followed others. */
  public long strictWatermark() {
    return strictWatermark;
  }

  /** The watermark of a partition, by its place in the list that {@link #advance} takes. */
  public long watermark(int partition) {
    return partitions.get(partition).watermark;
  }

  public PartitionState flow(int partition) {
    return partitions.get(partition).flow;
  }

  /** Keeps the watermark where it is for a while. */
  public void standUntil(long time) {
    awakeAt = Math.max(awakeAt, time);
  }

  public boolean isAsleep() {
    return asleep;
  }

  /**
   * Takes note of what has been read.
   *
   * @param read the subtask's partitions; new ones come last
   * @param now on the clock of the end offsets
   */
  public void advance(List<? extends Partition> read, long now) {
    for (Partition added : read.subList(partitions.size(), read.size())) {
      partitions.add(new Progress(added, now));
      ends.watch(added.partition());
    }
    partitions.forEach(partition -> partition.update(now));
    boolean beat = now >= nextBeat;
    if (beat) {
      nextBeat = now + BEAT_MILLIS;
      listen(now);
      judgeSilence(now);
      strictWatermark =
          partitions.stream().mapToLong(Progress::strictWatermark).min().orElse(Long.MAX_VALUE);
    }
    long least = partitions.isEmpty() ? followed : Long.MAX_VALUE;
    boolean quiet = quietGroups > 0;
    for (Progress partition : partitions) {
      partition.pauseIfAhead();
      least = Math.min(least, partition.watermark);
      quiet &= partition.flow == PartitionState.IDLE;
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

  private void listen(long now) {
    board.post(
        partitions.stream()
            .map(partition -> partition.times(now))
            .reduce(PartitionTimes.OF_NO_PARTITION, PartitionTimes::and));
    List<PartitionTimes> groups = board.read();
    long lastRecord = all.lastRecord();
    all = groups.stream().reduce(PartitionTimes::and).orElseThrow();
    anyHeardAt = all.lastRecord() == lastRecord ? anyHeardAt : now;
    long quietBefore = quietGroups;
    quietGroups = groups.stream().filter(PartitionTimes::allIdle).count();
    if (quietGroups < quietBefore) {
      partitions.forEach(partition -> partition.expectBack(now));
    }
    boolean anyQuiet = quietGroups > 0;
    followed =
        groups.stream()
            .filter(group -> group.allIdle() == anyQuiet)
            .mapToLong(group -> anyQuiet ? group.newest() : group.low())
            .max()
            .orElseThrow();
  }

  private void judgeSilence(long now) {
    List<TopicPartition> unconfirmed = new ArrayList<>();
    for (Progress partition : partitions) {
      partition.judge(now);
      if (partition.question != null) {
        unconfirmed.add(partition.source.partition());
      }
    }
    ends.ask(unconfirmed);
  }

  @Override
  public void close() {
    partitions.forEach(partition -> ends.unwatch(partition.source.partition()));
    board.close();
  }

  /** A partition's watermark when it had delivered this many records. */
  private record Mark(long watermark, long records) {}

  /** How far a partition may follow the others, if a broker asked from now on confirms its end. */
  private record Question(long askedAt, long followed) {}

  private final class Progress {
    private final Partition source;
    private final Deque<Mark> ahead = new ArrayDeque<>();
    private long watermark = Long.MIN_VALUE;
    private long records;
    private long recordsPassed;
    private long heardAt;
    private long expectedAt;
    private long behindAt;
    private long wokenBy;
    private long nextQuestion = Long.MIN_VALUE;
    private @Nullable Question question;
    private PartitionState flow = PartitionState.ACTIVE;
    private boolean paused;

    Progress(Partition source, long now) {
      this.source = source;
      this.heardAt = now;
      this.expectedAt = now;
      this.behindAt = now;
    }

    long strictWatermark() {
      return source.newest() == Long.MIN_VALUE ? Long.MIN_VALUE : source.newest() - lateness - 1;
    }

    void update(long now) {
      watermark = Math.max(watermark, strictWatermark());
      if (source.records() > records) {
        records = source.records();
        ahead.add(new Mark(watermark, records));
        heardAt = now;
        flow = PartitionState.ACTIVE;
        question = null;
      }
      if (flow != PartitionState.IDLE && source.hasBacklog()) {
        behindAt = now;
      }
    }

    /** Feeds that paused together may come back one after the other. */
    void expectBack(long now) {
      if (flow == PartitionState.IDLE && isBusy()) {
        expectedAt = now;
        wokenBy = all.lastRecord();
      }
    }

    void judge(long now) {
      EndOffsets.Answer answer = ends.latest(source.partition());
      heardAt = Math.max(heardAt, answer == null ? now : answer.heardSince());
      long heardFor = answer == null ? 0 : answer.answeredAt() - heardAt;
      boolean othersLater =
          all.lastRecord() - Math.max(source.activity().last(), wokenBy) > lateness;
      boolean othersWentOn = othersLater && all.newest() > source.newest() + lateness;
      if (isBusy() && (heardFor >= stallAfter || (flow == PartitionState.IDLE && othersWentOn))) {
        source.forgetActivity();
      }
      long patience = isBusy() ? Math.max(idleAfter, lateness + STALL_MARGIN_MILLIS) : idleAfter;
      boolean silent = now - Math.max(heardAt, expectedAt) >= patience;
      if (answer == null || !silent || answer.end() > source.offset()) {
        flow = flow == PartitionState.IDLE ? PartitionState.ACTIVE : flow;
        question = null;
        return;
      }
      if (question != null && answer.askedAt() >= question.askedAt) {
        // Another may yet go on past this one, if it lags in event time or has a backlog.
        boolean othersMayGoOn =
            (othersLater && now - anyHeardAt < patience) || all.behind() < watermark;
        if (isBusy() && othersWentOn) {
          flow = PartitionState.STALLED;
        } else if (flow == PartitionState.IDLE || !isBusy() || !othersMayGoOn) {
          flow = PartitionState.IDLE;
          watermark = Math.max(watermark, question.followed);
        }
        question = null;
        nextQuestion = now + CONFIRM_EVERY_MILLIS;
      }
      if (question == null
          && (flow == PartitionState.IDLE ? watermark < followed : now >= nextQuestion)) {
        question = new Question(now, followed);
      }
    }

    private boolean isBusy() {
      return stallAfter > 0 && source.activity().isBusy();
    }

    PartitionTimes times(long now) {
      boolean idle = flow == PartitionState.IDLE;
      boolean behind = !idle && now - behindAt < CATCHING_UP_MILLIS;
      return new PartitionTimes(
          idle ? PartitionTimes.NONE : watermark,
          behind ? watermark : PartitionTimes.NONE,
          source.newest(),
          source.activity().last());
    }

    void pauseIfAhead() {
      while (!ahead.isEmpty() && ahead.getFirst().watermark <= all.behind()) {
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
