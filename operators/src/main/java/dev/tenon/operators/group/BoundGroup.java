package dev.tenon.operators.group;

import dev.tenon.operators.aggregate.Aggregates;
import dev.tenon.operators.aggregate.BatchAggregation;
import dev.tenon.operators.aggregate.GroupAccumulators;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Aggregate;
import dev.tenon.schemas.spec.Group;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import dev.tenon.schemas.values.TypeFamily;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * A grouping checked against its table. The result has the by columns, which are its key, and then
 * the aggregates.
 *
 * @param aggregates one for each of the result's columns
 * @param time reads the column that orders a group's rows; null if no aggregate goes by one
 */
record BoundGroup(
    TableSchema input,
    TableSchema result,
    KeyEncoder groups,
    Aggregates aggregates,
    Comparison.@Nullable Reader time)
    implements BatchAggregation.Rule {

  static BoundGroup of(String name, TableSchema input, Group spec) {
    if (spec.by().isEmpty() && spec.aggregates().isEmpty()) {
      throw new UserException("a group needs columns to group by, or aggregates, or both");
    }
    int[] by = input.positions(spec.by(), "group by");
    Aggregates aggregates = Aggregates.grouped(input, by, spec.aggregates());
    TableSchema result = TableSchema.of(name, aggregates.columns());
    return new BoundGroup(
        input,
        result.withKey(result.names().subList(0, by.length)),
        KeyEncoder.of(input, by),
        aggregates,
        time(input, spec));
  }

  private static Comparison.@Nullable Reader time(TableSchema input, Group spec) {
    Optional<Aggregate> ordered =
        spec.aggregates().stream()
            .filter(
                a ->
                    a.statistic() == Aggregate.Statistic.FIRST
                        || a.statistic() == Aggregate.Statistic.LAST)
            .findFirst();
    String column = spec.time() != null ? spec.time() : input.time();
    if (ordered.isPresent() && column == null) {
      throw new UserException(
              "%s needs a time to order the rows by, and %s has none"
                  .formatted(ordered.get().call(), input.label()))
          .hint("name the column with --time, or in a pipeline with time: COLUMN");
    }
    if (column == null) {
      return null;
    }
    ColumnRef time = new ColumnRef(input, input.position(column, "take the time from"));
    TypeFamily.require(
        time,
        "order rows by",
        "times or numbers",
        TypeFamily.TIME,
        TypeFamily.CLOCK,
        TypeFamily.NUMBER);
    return ordered.isEmpty() ? null : new Comparison(List.of(time), null).reader(0);
  }

  @Override
  public boolean place(BinaryRowData row, KeyBuffer group, KeyBuffer order) {
    groups.encode(row, group);
    putTime(row, order);
    return true;
  }

  /** A row without a time is older than any that has one. */
  void putTime(BinaryRowData row, KeyBuffer order) {
    Object value = time == null ? null : time.read(row);
    order.putByte(value == null ? 0 : 1);
    if (time != null && value != null) {
      KeyEncoder.put(time.domain(), value, order);
    }
  }

  @Override
  public void finish(byte[] group, GroupAccumulators summary, RowWriter row) {
    finish(summary, row, 0);
  }

  /** Sets the fields from one on. A sum that its type cannot hold is refused. */
  void finish(GroupAccumulators summary, RowWriter row, int firstField) {
    try {
      summary.finish(row, firstField);
    } catch (UserException e) {
      String group = KeyEncoder.of(result, result.keyPositions()).describe(row.finish());
      throw e.at(result.key().isEmpty() ? result.label() : result.label() + ", group " + group);
    }
  }
}
