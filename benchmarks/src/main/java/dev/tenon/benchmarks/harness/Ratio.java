package dev.tenon.benchmarks.harness;

/**
 * One line of the table.
 *
 * @param unit the key of the figure: a rate if it ends in "/s", and otherwise a time
 * @param target the least speed-up that is aimed for, or 0 for none
 * @param runs of each contender
 */
public record Ratio(
    String work,
    String peer,
    String unit,
    double ours,
    double theirs,
    long ourBytes,
    long theirBytes,
    double target,
    int runs) {

  /** Compares two contenders, and fails unless they computed the same result. */
  public static Ratio of(
      String work,
      String peer,
      String unit,
      Measurements tenon,
      Measurements other,
      double target) {
    if (tenon.result().isEmpty() || !tenon.result().equals(other.result())) {
      throw new IllegalStateException(
          "%s: Tenon's result is [%s], and that of %s is [%s]"
              .formatted(work, tenon.result(), peer, other.result()));
    }
    return ofUnlikeWork(work, peer, unit, tenon, other, target);
  }

  /** Compares runs that have no result in common, such as two sizes of input. */
  public static Ratio ofUnlikeWork(
      String work,
      String peer,
      String unit,
      Measurements tenon,
      Measurements other,
      double target) {
    return new Ratio(
        work,
        peer,
        unit,
        tenon.median(unit),
        other.median(unit),
        tenon.peakBytes(),
        other.peakBytes(),
        target,
        Math.min(tenon.trials().size(), other.trials().size()));
  }

  /** Compares a figure with the most that it should be. */
  public static Ratio againstLimit(
      String work, String unit, double figure, double limit, Measurements runs) {
    return new Ratio(
        work, "A fixed limit", unit, figure, limit, runs.peakBytes(), 0, 1, runs.trials().size());
  }

  /** How many times faster Tenon is; below 1 it is slower. */
  public double speedUp() {
    return unit.endsWith("/s") ? ours / theirs : theirs / ours;
  }
}
