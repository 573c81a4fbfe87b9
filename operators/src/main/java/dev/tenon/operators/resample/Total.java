package dev.tenon.operators.resample;

import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Numbers;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Resample;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * A sum or a mean. The sum is kept without any rounding, so that no order of additions can change
 * it, and is rounded once at the end.
 *
 * <p>Floats add up in two doubles, the second taking what the first rounds away. What even that one
 * would lose goes to the decimal, with all other numbers.
 */
final class Total implements Accumulator {
  /** Doubles below this size cannot overflow in any number of additions that a job can make. */
  private static final double SAFE = 1e280;

  private static final MathContext BEYOND_DOUBLE = new MathContext(60);

  private final Measure measure;
  private BigDecimal decimal = BigDecimal.ZERO;
  private double high;
  private double low;
  private double nonFinite;
  private long count;

  Total(Measure measure) {
    this.measure = measure;
  }

  @Override
  public void add(BinaryRowData row, KeyBuffer order) {
    Object value = measure.read(row);
    if (value == null) {
      return;
    }
    count++;
    if (!(value instanceof Double number)) {
      decimal = decimal.add(value instanceof BigDecimal exact ? exact : Numbers.exact(value));
    } else if (!Double.isFinite(number)) {
      nonFinite += number;
    } else if (Math.abs(number) < SAFE) {
      addFloat(number);
    } else {
      decimal = decimal.add(new BigDecimal(number));
    }
  }

  private void addFloat(double value) {
    double newHigh = high + value;
    double carried = roundedAway(high, value, newHigh);
    double newLow = low + carried;
    double lost = roundedAway(low, carried, newLow);
    high = newHigh;
    low = newLow;
    if (lost != 0) {
      decimal = decimal.add(new BigDecimal(lost));
    }
  }

  /** Knuth's two-sum: the exact difference between a + b and its rounded value. */
  private static double roundedAway(double a, double b, double sum) {
    double partOfB = sum - a;
    return (a - (sum - partOfB)) + (b - partOfB);
  }

  @Override
  public void merge(DataInputView other) throws IOException {
    count += other.readLong();
    nonFinite += other.readDouble();
    addFloat(other.readDouble());
    addFloat(other.readDouble());
    byte[] digits = new byte[other.readInt()];
    other.readFully(digits);
    decimal = decimal.add(new BigDecimal(new BigInteger(digits), other.readInt()));
  }

  @Override
  public void write(DataOutputView target) throws IOException {
    target.writeLong(count);
    target.writeDouble(nonFinite);
    target.writeDouble(high);
    target.writeDouble(low);
    byte[] digits = decimal.unscaledValue().toByteArray();
    target.writeInt(digits.length);
    target.write(digits);
    target.writeInt(decimal.scale());
  }

  @Override
  public void finish(RowWriter result, int field) {
    if (count == 0) {
      return;
    }
    BigDecimal sum = decimal.add(new BigDecimal(high)).add(new BigDecimal(low));
    Column column = measure.result();
    if (!Double.isFinite(nonFinite)) {
      result.setDouble(field, nonFinite);
    } else if (measure.statistic() == Resample.Statistic.MEAN) {
      result.setDouble(field, sum.divide(BigDecimal.valueOf(count), BEYOND_DOUBLE).doubleValue());
    } else if (column.type().is(LogicalTypeRoot.DOUBLE)) {
      result.setDouble(field, sum.doubleValue());
    } else {
      Object exact = Numbers.exactly(sum, column.type());
      if (exact == null) {
        throw new UserException(
                "the sum %s is %s, which does not fit %s"
                    .formatted(
                        UserException.quote(column.name()), sum.toPlainString(), column.typeName()))
            .hint("cast its column to a wider type, such as DECIMAL(38, 0) or DOUBLE, in select");
      }
      result.set(field, exact);
    }
  }
}
