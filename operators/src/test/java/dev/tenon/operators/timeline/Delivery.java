package dev.tenon.operators.timeline;

import dev.tenon.operators.live.Change;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import org.apache.flink.configuration.MemorySize;

/**
 * Random ways in which the rows of two inputs reach a join.
 *
 * @param rows both sides, in order of arrival; a row's place here is also its offset
 */
public record Delivery(List<? extends Row> rows, Random random) {
  /** So little that most of a join's state is in the backend. */
  public static final MemorySize LITTLE = new MemorySize(2000);

  /** A row of either side. */
  public interface Row {
    boolean left();

    /** Its event time in nanoseconds, or null. */
    Long eventTime();

    Change change();
  }

  /** Sends the rows with true watermarks, checkpoints and restarts at random points. */
  public void inTime(TimelineHarness join, int checkpointOdds) throws Exception {
    int watermarkOdds = random.nextBoolean() ? 4 : 100;
    for (int i = 0; i < rows.size(); i++) {
      boolean left = rows.get(i).left();
      if (random.nextInt(watermarkOdds) == 0) {
        join.watermark(left ? 0 : 1, trueWatermark(i, left));
      }
      join.send(left ? 0 : 1, rows.get(i).change());
      if (random.nextInt(200) == 0) {
        join.restart(1 + random.nextInt(3));
      } else if (random.nextInt(checkpointOdds) == 0) {
        join.checkpoint();
      } else if (random.nextInt(20) == 0) {
        join.pass(Duration.ofMillis(60));
      }
    }
  }

  /**
   * Sends them as sources do whose partitions go idle: only the strict watermarks are true. Ends
   * the input.
   */
  public void withSilences(TimelineHarness join) throws Exception {
    sendStrict(join, 0);
    for (int i = 0; i < rows.size(); i++) {
      Row row = rows.get(i);
      join.send(row.left() ? 0 : 1, row.change());
      if (row.eventTime() != null && random.nextInt(10) == 0) {
        sendStrict(join, i + 1);
        join.watermark(row.eventTime() / 1_000_000 - random.nextInt(4));
      } else if (random.nextInt(40) == 0) {
        join.idleFor(Duration.ofMillis(random.nextInt(random.nextBoolean() ? 20 : 2000)));
      } else if (random.nextInt(200) == 0) {
        join.restart(1 + random.nextInt(2));
        sendStrict(join, i + 1);
      }
    }
    join.watermark(Long.MAX_VALUE);
  }

  private void sendStrict(TimelineHarness join, int from) throws Exception {
    join.strictWatermark(0, trueWatermark(from, true));
    join.strictWatermark(1, trueWatermark(from, false));
  }

  private long trueWatermark(int from, boolean left) {
    OptionalLong earliest =
        rows.subList(from, rows.size()).stream()
            .filter(row -> row.left() == left && row.eventTime() != null)
            .mapToLong(Row::eventTime)
            .min();
    return Math.floorDiv(earliest.orElse(0), 1_000_000) - 1;
  }
}
