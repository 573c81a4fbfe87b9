package dev.tenon.operators.resample;

import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoField;

/** Edges that are all the same time apart, one of which is the anchor. */
record FixedEdges(Instant anchor, Duration every) implements Edges {
  private static final BigInteger MILLION = BigInteger.valueOf(1_000_000);

  @Override
  public Instant atOrBefore(Instant time) {
    if (every.toNanosPart() % 1_000_000 == 0
        && anchor.get(ChronoField.NANO_OF_SECOND) % 1_000_000 == 0) {
      long millis = time.toEpochMilli();
      return Instant.ofEpochMilli(
          millis - Math.floorMod(millis - anchor.toEpochMilli(), every.toMillis()));
    }
    BigInteger[] past =
        nanos(Duration.between(anchor, time)).mod(nanos(every)).divideAndRemainder(MILLION);
    return time.minusMillis(past[0].longValue()).minusNanos(past[1].longValue());
  }

  @Override
  public Instant after(Instant edge) {
    return edge.plus(every);
  }

  @Override
  public Duration longest() {
    return every;
  }

  @Override
  public boolean areMultiplesOf(Duration unit) {
    return nanos(every)
            .gcd(nanos(Duration.between(Instant.EPOCH, anchor)))
            .mod(nanos(unit))
            .signum()
        == 0;
  }

  /** Nanoseconds over ten thousand years do not fit a long. */
  private static BigInteger nanos(Duration duration) {
    return BigInteger.valueOf(duration.toSeconds())
        .multiply(BigInteger.valueOf(1_000_000_000))
        .add(BigInteger.valueOf(duration.toNanosPart()));
  }
}
