package dev.tenon.operators.aggregate;

import dev.tenon.operators.rows.RowWriter;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * The sum of each value times its weight, over the sum of the weights. Only rows that have both
 * count. It is null where the weights add up to zero.
 */
final class WeightedMean implements InvertibleAccumulator {
  private final Operand values;
  private final Operand weights;
  private final ExactSum products = new ExactSum();
  private final ExactSum totalWeight = new ExactSum();

  WeightedMean(Operand values, Operand weights) {
    this.values = values;
    this.weights = weights;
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
    double plainValue = values.plain(row);
    double plainWeight = weights.plain(row);
    if (!Double.isNaN(plainValue) && !Double.isNaN(plainWeight)) {
      products.addProduct(plainValue, plainWeight, sign);
      totalWeight.add(plainWeight, sign);
    } else if (values.read(row) instanceof Number value
        && weights.read(row) instanceof Number weight) {
      products.addProduct(value, weight, sign);
      totalWeight.add(weight, sign);
    }
  }

  @Override
  public void clear() {
    products.clear();
    totalWeight.clear();
  }

  @Override
  public void merge(DataInputView other) throws IOException {
    products.merge(other);
    totalWeight.merge(other);
  }

  @Override
  public void write(DataOutputView target) throws IOException {
    products.write(target);
    totalWeight.write(target);
  }

  @Override
  public void finish(RowWriter result, int field) {
    if (!totalWeight.isZero()) {
      result.setDouble(field, products.dividedBy(totalWeight));
    }
  }
}
