package dev.tenon.operators.aggregate;

import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Numbers;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Aggregate.Statistic;
import java.io.IOException;
import java.math.BigDecimal;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** A sum or a mean. */
final class Total implements InvertibleAccumulator {
  private final BoundAggregate measure;
  private final Operand values;
  private final ExactSum sum = new ExactSum();
  private long count;

  Total(BoundAggregate measure) {
    this.measure = measure;
    this.values = measure.operands().get(0);
  }

  @Override
  public void add(BinaryRowData row) {
    apply(row, 1);
  }

  @Override
  public void remove(BinaryRowData row) {
    apply(row, -1);
  }

  private void apply(BinaryRowData row, int sign) {
    double plain = values.plain(row);
    if (!Double.isNaN(plain)) {
      sum.add(plain, sign);
      count += sign;
    } else if (values.read(row) instanceof Number value) {
      sum.add(value, sign);
      count += sign;
    }
  }

  @Override
  public void clear() {
    count = 0;
    sum.clear();
  }

  @Override
  public void merge(DataInputView other) throws IOException {
    count += other.readLong();
    sum.merge(other);
  }

  @Override
  public void write(DataOutputView target) throws IOException {
    target.writeLong(count);
    sum.write(target);
  }

  @Override
  public void finish(RowWriter result, int field) {
    if (count == 0) {
      return;
    }
    Column column = measure.result();
    if (measure.statistic() == Statistic.MEAN) {
      result.setDouble(field, sum.dividedBy(count));
    } else if (column.type().is(LogicalTypeRoot.DOUBLE)) {
      result.setDouble(field, sum.rounded());
    } else if (column.type().is(LogicalTypeRoot.BIGINT) && Math.abs(sum.plain()) < 0x1p63) {
      result.setLong(field, (long) sum.plain());
    } else {
      BigDecimal total = sum.exact();
      Object exact = Numbers.exactly(total, column.type());
      if (exact == null) {
        throw new UserException(
                "the sum %s is %s, which does not fit %s"
                    .formatted(
                        UserException.quote(column.name()),
                        total.toPlainString(),
                        column.typeName()))
            .hint("cast its column to a wider type, such as DECIMAL(38, 0) or DOUBLE, in select");
      }
      result.set(field, exact);
    }
  }
}
