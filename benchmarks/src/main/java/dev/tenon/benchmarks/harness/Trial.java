package dev.tenon.benchmarks.harness;

import static java.util.Objects.requireNonNull;

import java.util.Map;

/**
 * One run of one contender.
 *
 * @param seconds from the start of its process to the end
 * @param peakBytes its largest resident set, or 0 where the system does not say
 * @param reported what it passed to {@link #report}
 */
public record Trial(double seconds, long peakBytes, Map<String, String> reported) {
  /** The key under which a contender reports a digest of its result. */
  public static final String RESULT = "result";

  static final String MARK = "trial: ";

  /** Called in the contender's process. */
  public static void report(String key, Object value) {
    System.out.println(MARK + key + "=" + value);
  }

  public String text(String key) {
    return requireNonNull(reported.get(key), () -> "the contender did not report " + key);
  }
}
