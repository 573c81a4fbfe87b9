package dev.tenon.operators.aggregate;

import dev.tenon.operators.rows.RowView;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.Aggregate.Statistic;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * The rule by which {@code first}, {@code last}, {@code min} and {@code max} choose a row, for one
 * thread. Of equal values that are spelt differently, the least is the first and the greatest the
 * last.
 */
final class ExtremumOrder {
  private final Operand values;
  private final boolean byValue;
  private final boolean lowestWins;
  private final KeyBuffer rank = new KeyBuffer();
  private final RowWriter single;
  private final RowView view = new RowView(1);

  ExtremumOrder(BoundAggregate measure) {
    Statistic statistic = measure.statistic();
    values = measure.operands().get(0);
    byValue = statistic == Statistic.MIN || statistic == Statistic.MAX;
    lowestWins = statistic == Statistic.MIN || statistic == Statistic.FIRST;
    single = new RowWriter(TableSchema.of(measure.result().name(), List.of(measure.result())));
  }

  boolean isByValue() {
    return byValue;
  }

  boolean lowestWins() {
    return lowestWins;
  }

  /** The row's rank, valid until the next call, or null if it has no value. */
  @Nullable KeyBuffer rank(BinaryRowData row, KeyBuffer order) {
    if (!byValue) {
      return values.isNull(row) ? null : order;
    }
    Object value = values.read(row);
    if (value == null) {
      return null;
    }
    rank.clear();
    KeyEncoder.put(values.reader().domain(), value, rank);
    rank.putBytes(order.array(), 0, order.length());
    return rank;
  }

  boolean beats(byte[] rank, int length, byte[] other) {
    int order = Arrays.compareUnsigned(rank, 0, length, other, 0, other.length);
    return lowestWins ? order < 0 : order > 0;
  }

  /** The row's value as it is stored, in a row of one field. */
  byte[] value(BinaryRowData row) {
    single.start();
    single.copy(0, row, values.position());
    return single.toBytes();
  }

  /** Sets a field to a {@link #value}. */
  void copy(byte[] value, RowWriter result, int field) {
    result.copy(field, view.of(value), 0);
  }
}
