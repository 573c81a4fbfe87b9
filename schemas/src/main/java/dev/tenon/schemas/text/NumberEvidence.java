package dev.tenon.schemas.text;

import java.io.Serializable;
import java.math.BigDecimal;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** What a column's values have in common if they are read as numbers with one decimal mark. */
final class NumberEvidence implements Serializable {
  private static final long serialVersionUID = 1L;

  final boolean decimalComma;
  @Nullable SampleValue misfit;
  private int wholeDigits = 1;
  private int scale;
  private boolean fractional;
  private boolean nonFinite;
  private boolean pastLong;
  private boolean pastDouble;

  NumberEvidence(boolean decimalComma) {
    this.decimalComma = decimalComma;
  }

  void addInteger(long value, int digits) {
    wholeDigits = Math.max(wholeDigits, digits);
    pastDouble |= digits > 15 && (long) (double) value != value;
  }

  /** Returns the value, if it is a finite number in this reading and all before it were numbers. */
  @Nullable BigDecimal add(CharSequence text, long at) {
    if (misfit != null) {
      return null;
    }
    BigDecimal value =
        NumberText.hasLeadingZero(text) ? null : NumberText.exact(text, decimalComma);
    if (value != null) {
      wholeDigits = Math.max(wholeDigits, value.precision() - value.scale());
      scale = Math.max(scale, value.scale());
      fractional |= value.scale() != 0;
      pastLong |= wholeDigits > 18 && value.toBigInteger().bitLength() > 63;
      pastDouble = pastDouble || !NumberText.fitsDouble(value);
    } else if (NumberText.nonFinite(text) != null) {
      nonFinite = true;
    } else {
      misfit = SampleValue.of(text, at);
    }
    if (misfit == null && !fits()) {
      misfit = SampleValue.of(text, at);
    }
    return value;
  }

  void merge(NumberEvidence other) {
    misfit = SampleValue.earlier(misfit, other.misfit);
    wholeDigits = Math.max(wholeDigits, other.wholeDigits);
    scale = Math.max(scale, other.scale);
    fractional |= other.fractional;
    nonFinite |= other.nonFinite;
    pastLong |= other.pastLong;
    pastDouble |= other.pastDouble;
  }

  /** Whether one numeric type holds every value. */
  boolean fits() {
    return misfit == null
        && (!pastDouble || nonFinite || wholeDigits + scale <= DecimalType.MAX_PRECISION);
  }

  boolean whole() {
    return !fractional && !nonFinite;
  }

  LogicalType type() {
    if (whole() && !pastLong) {
      return new BigIntType();
    }
    boolean needsDecimal =
        (whole() || pastDouble) && !nonFinite && wholeDigits + scale <= DecimalType.MAX_PRECISION;
    return needsDecimal ? new DecimalType(wholeDigits + scale, scale) : new DoubleType();
  }
}
