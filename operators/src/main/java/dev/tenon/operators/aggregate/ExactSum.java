package dev.tenon.operators.aggregate;

import dev.tenon.schemas.Numbers;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * A sum without any rounding, from which a term can be taken back. A result is rounded once.
 *
 * <p>Floats add up in three doubles, each taking what the one before rounds away. What even the
 * third would lose goes to a decimal, with all other numbers. NaN and the infinities are counted,
 * so each leaves with its term.
 */
public final class ExactSum {
  /** Doubles below this size cannot overflow in any number of additions that a job can make. */
  private static final double HUGE = 1e280;

  /** Above this size, what a product or quotient rounds away is itself a double. */
  private static final double TINY = 1e-280;

  /** Where a stored sum has the total of its non-finite terms, this says that counts follow. */
  private static final double COUNTED = 1;

  private double high;
  private double middle;
  private double low;
  private BigDecimal decimal = BigDecimal.ZERO;
  private long nans;
  private long plusInfinities;
  private long minusInfinities;

  /**
   * Adds a term or takes it back.
   *
   * @param sign 1 or -1, here and below
   */
  void add(double term, int sign) {
    if (Math.abs(term) < HUGE) {
      addFloat(sign * term);
    } else if (Double.isFinite(term)) {
      addDecimal(new BigDecimal(term), sign);
    } else if (Double.isNaN(term)) {
      nans += sign;
    } else if (term > 0) {
      plusInfinities += sign;
    } else {
      minusInfinities += sign;
    }
  }

  /** Likewise for an integer, a {@code Double} or a {@code BigDecimal}. */
  public void add(Number term, int sign) {
    if (term instanceof Double number) {
      add(number.doubleValue(), sign);
    } else {
      addDecimal(exact(term), sign);
    }
  }

  void addProduct(double a, double b, int sign) {
    double product = a * b;
    if (isOrdinary(product)) {
      addFloat(sign * product);
      addFloat(sign * Math.fma(a, b, -product));
    } else {
      addProduct((Number) a, (Number) b, sign);
    }
  }

  public void addProduct(Number a, Number b, int sign) {
    if (isFinite(a) && isFinite(b)) {
      addDecimal(exact(a).multiply(exact(b)), sign);
    } else {
      add(signOrNonFinite(a) * signOrNonFinite(b), sign);
    }
  }

  void clear() {
    high = 0;
    middle = 0;
    low = 0;
    decimal = BigDecimal.ZERO;
    nans = 0;
    plusInfinities = 0;
    minusInfinities = 0;
  }

  /** The sum if one double holds it exactly, otherwise NaN. */
  double plain() {
    normalize();
    return isFinite() && isOneDouble() ? high : Double.NaN;
  }

  private static boolean isOrdinary(double value) {
    return Math.abs(value) > TINY && Math.abs(value) < HUGE;
  }

  private static boolean isFinite(Number number) {
    return !(number instanceof Double value) || Double.isFinite(value);
  }

  private static double signOrNonFinite(Number number) {
    return isFinite(number) ? exact(number).signum() : number.doubleValue();
  }

  private static BigDecimal exact(Number number) {
    return number instanceof BigDecimal exact ? exact : Numbers.exact(number);
  }

  private void addDecimal(BigDecimal term, int sign) {
    if (term.signum() != 0) {
      BigDecimal sum = sign > 0 ? decimal.add(term) : decimal.subtract(term);
      decimal = sum.signum() == 0 ? BigDecimal.ZERO : sum;
    }
  }

  private void addFloat(double term) {
    double newHigh = high + term;
    double carried = roundedAway(high, term, newHigh);
    high = newHigh;
    double newMiddle = middle + carried;
    double rest = roundedAway(middle, carried, newMiddle);
    middle = newMiddle;
    if (rest != 0) {
      double newLow = low + rest;
      double lost = roundedAway(low, rest, newLow);
      low = newLow;
      if (lost != 0) {
        addDecimal(new BigDecimal(lost), 1);
      }
    }
  }

  /** Knuth's two-sum: the exact difference between a + b and its rounded value. */
  private static double roundedAway(double a, double b, double sum) {
    double partOfB = sum - a;
    return (a - (sum - partOfB)) + (b - partOfB);
  }

  /** Moves as much as it can into the higher doubles. The sum stays the same. */
  private void normalize() {
    for (int pass = low == 0 ? 1 : 3; pass > 0; pass--) {
      double lower = middle + low;
      low = roundedAway(middle, low, lower);
      double upper = high + lower;
      middle = roundedAway(high, lower, upper);
      high = upper;
    }
  }

  public boolean isFinite() {
    return (nans | plusInfinities | minusInfinities) == 0;
  }

  /** The sum of the terms that are not finite, or zero. */
  private double nonFinite() {
    return (nans > 0 ? Double.NaN : 0)
        + (plusInfinities > 0 ? Double.POSITIVE_INFINITY : 0)
        + (minusInfinities > 0 ? Double.NEGATIVE_INFINITY : 0);
  }

  boolean isZero() {
    normalize();
    return isFinite() && (isOneDouble() ? high == 0 : !isNearItsDoubles() && exact().signum() == 0);
  }

  private boolean isOneDouble() {
    return middle == 0 && low == 0 && decimal.signum() == 0;
  }

  /** Whether the two higher doubles are the sum to about a hundred bits. */
  private boolean isNearItsDoubles() {
    return decimal.signum() == 0
        && isOrdinary(high)
        && Math.abs(middle) <= Math.ulp(high)
        && Math.abs(low) <= Math.abs(high) * 0x1p-100;
  }

  /** The sum of the finite terms. */
  public BigDecimal exact() {
    normalize();
    BigDecimal sum = decimal;
    for (double part : new double[] {high, middle, low}) {
      if (part != 0) {
        sum = sum.add(part == (int) part ? BigDecimal.valueOf((int) part) : new BigDecimal(part));
      }
    }
    return sum;
  }

  /** The nearest double. */
  public double rounded() {
    normalize();
    if (!isFinite()) {
      return nonFinite();
    }
    return low == 0 && decimal.signum() == 0 ? high + middle : dividedBy(1);
  }

  /** The double nearest to the sum over a count above zero. */
  public double dividedBy(long count) {
    normalize();
    if (!isFinite()) {
      return nonFinite();
    }
    double quick = quickQuotient((double) count, 0, true);
    return Double.isNaN(quick) ? quotient(exact(), BigDecimal.valueOf(count)) : quick;
  }

  /** The double nearest to the sum over another that is not zero. */
  double dividedBy(ExactSum divisor) {
    normalize();
    divisor.normalize();
    if (!divisor.isFinite()) {
      return Double.NaN;
    }
    if (!isFinite()) {
      return nonFinite() * divisor.exact().signum();
    }
    double quick =
        divisor.isNearItsDoubles()
            ? quickQuotient(divisor.high, divisor.middle, divisor.isOneDouble())
            : Double.NaN;
    return Double.isNaN(quick) ? quotient(exact(), divisor.exact()) : quick;
  }

  /** The nearest double where a quotient and its correction are sure to give it, otherwise NaN. */
  private double quickQuotient(double divisor, double divisorRest, boolean divisorIsExact) {
    double quotient = high / divisor;
    if (divisorIsExact && isOneDouble()) {
      return quotient + 0.0;
    }
    if (!isNearItsDoubles() || !isOrdinary(quotient)) {
      return Double.NaN;
    }
    double ofHigh = Math.fma(-quotient, divisor, high);
    double remainder = ofHigh + middle;
    double correction = (remainder - quotient * divisorRest) / divisor;
    double doubt = Math.abs(quotient) * 0x1p-90;
    // The mean of a few doubles often lies just between two, which only exact steps can settle.
    boolean certain =
        quotient + (correction - doubt) == quotient + (correction + doubt)
            || (divisorIsExact
                && low == 0
                && roundedAway(ofHigh, middle, remainder) == 0
                && isOrdinary(remainder)
                && Math.fma(-correction, divisor, remainder) == 0);
    return certain ? quotient + correction : Double.NaN;
  }

  /** Divides to 55 bits or more, the last of which says whether anything was left over. */
  private static double quotient(BigDecimal dividend, BigDecimal divisor) {
    int scale = Math.max(dividend.scale(), divisor.scale());
    BigInteger above = dividend.setScale(scale).unscaledValue().abs();
    BigInteger below = divisor.setScale(scale).unscaledValue().abs();
    int shift = 56 + below.bitLength() - above.bitLength();
    BigInteger[] parts =
        above
            .shiftLeft(Math.max(shift, 0))
            .divideAndRemainder(below.shiftLeft(Math.max(-shift, 0)));
    long bits = parts[0].longValue() | parts[1].signum();
    double size = Math.scalb((double) bits, -shift);
    if (bits != 0 && size <= Double.MIN_NORMAL) { // it has fewer bits, and was rounded twice
      size = BigDecimal.valueOf(bits).multiply(new BigDecimal("0.5").pow(shift)).doubleValue();
    }
    return size * dividend.signum() * divisor.signum() + 0.0;
  }

  /** Adds a sum that was {@linkplain #write written}. */
  public void merge(DataInputView other) throws IOException {
    double nonFinite = other.readDouble();
    if (nonFinite == COUNTED) {
      nans += other.readLong();
      plusInfinities += other.readLong();
      minusInfinities += other.readLong();
    } else {
      add(nonFinite, 1);
    }
    addFloat(other.readDouble());
    addFloat(other.readDouble());
    byte[] digits = new byte[other.readInt()];
    other.readFully(digits);
    addDecimal(new BigDecimal(new BigInteger(digits), other.readInt()), 1);
  }

  /** Writes the form that state holds. */
  public void write(DataOutputView target) throws IOException {
    normalize();
    target.writeDouble(isFinite() ? 0 : COUNTED);
    if (!isFinite()) {
      target.writeLong(nans);
      target.writeLong(plusInfinities);
      target.writeLong(minusInfinities);
    }
    target.writeDouble(high);
    target.writeDouble(middle);
    BigDecimal rest = low == 0 ? decimal : decimal.add(new BigDecimal(low));
    byte[] digits = rest.unscaledValue().toByteArray();
    target.writeInt(digits.length);
    target.write(digits);
    target.writeInt(rest.scale());
  }
}
