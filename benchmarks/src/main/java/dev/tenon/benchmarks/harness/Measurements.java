package dev.tenon.benchmarks.harness;

import java.util.List;

/**
 * The runs of one contender.
 *
 * @param result a digest of what it computed
 */
public record Measurements(List<Trial> trials, String result) {
  /** For a contender whose output had to be read to get its digest. */
  public Measurements withResult(String digest) {
    return new Measurements(trials, digest);
  }

  /** The median of a reported figure, or of the process's time for the key "s". */
  public double median(String key) {
    double[] sorted =
        trials.stream()
            .mapToDouble(
                trial -> key.equals("s") ? trial.seconds() : Double.parseDouble(trial.text(key)))
            .sorted()
            .toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  public long peakBytes() {
    return trials.stream().mapToLong(Trial::peakBytes).max().orElse(0);
  }
}
