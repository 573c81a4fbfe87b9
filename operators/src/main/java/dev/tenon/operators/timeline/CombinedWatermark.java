package dev.tenon.operators.timeline;

import dev.tenon.operators.live.StrictWatermark;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * How far time has come over an operator's inputs. Flink's own rule takes an input that has ended
 * for an active one, and so would jump to the end of time when the other goes idle.
 */
final class CombinedWatermark {
  private final long[] watermarks;
  private final boolean[] idle;

  /** Each input's {@link StrictWatermark}, or the end of time if it sends none. */
  private final long[] strict;

  private boolean hasStrict;

  CombinedWatermark(int inputs) {
    watermarks = new long[inputs];
    Arrays.fill(watermarks, Long.MIN_VALUE);
    idle = new boolean[inputs];
    strict = new long[inputs];
    Arrays.fill(strict, Long.MAX_VALUE);
  }

  void watermark(int input, long watermark) {
    watermarks[input] = Math.max(watermarks[input], watermark);
    idle[input] = false;
  }

  void strictWatermark(int input, long watermark) {
    strict[input] = watermark;
    hasStrict = true;
  }

  /** Whether any input sends strict watermarks. */
  boolean hasStrict() {
    return hasStrict;
  }

  /** How far an input's time has really come, with no idleness to help it. */
  long strict(int input) {
    long watermark = watermarks[input];
    return watermark == Long.MAX_VALUE ? watermark : Math.min(watermark, strict[input]);
  }

  /** The least of those. */
  long strict() {
    return IntStream.range(0, strict.length).mapToLong(this::strict).min().orElseThrow();
  }

  void idleness(int input, boolean isIdle) {
    idle[input] = isIdle;
  }

  /** Whether no input is active, and one may yet resume. */
  boolean isIdle() {
    return slowestActive() == Long.MAX_VALUE
        && Arrays.stream(watermarks).anyMatch(w -> w != Long.MAX_VALUE);
  }

  /** The least watermark of the inputs that are not idle. */
  long slowestActive() {
    long slowest = Long.MAX_VALUE;
    for (int input = 0; input < watermarks.length; input++) {
      slowest = idle[input] ? slowest : Math.min(slowest, watermarks[input]);
    }
    return slowest;
  }

  /**
   * The newest time seen. A second input that has ended does not count: nothing waits for its rows,
   * and following them would only make the first input's next rows late.
   */
  long newest(ShardSet shards) {
    long newest = Long.MIN_VALUE;
    for (int input = 0; input < watermarks.length; input++) {
      boolean ended = watermarks[input] == Long.MAX_VALUE;
      newest = ended ? newest : Math.max(newest, watermarks[input]);
      if (!ended || input == 0) {
        newest = Math.max(newest, shards.newestRow(input));
      }
    }
    return newest;
  }
}
