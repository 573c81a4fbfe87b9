package dev.tenon.operators.resample;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.Resample;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.Family;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * A resampling checked against its table. The result has the bucket's label, the by columns and the
 * aggregates.
 *
 * @param measures one for each result column after the label; a by column is its group's first
 *     value
 */
record BoundResample(
    TableSchema input,
    TableSchema result,
    int timePosition,
    Comparison.Reader time,
    KeyEncoder groups,
    Buckets buckets,
    List<Measure> measures)
    implements Serializable {

  static BoundResample of(String name, TableSchema input, Resample spec) {
    ColumnRef time = new ColumnRef(input, input.position(spec.on(), "resample on"));
    Family.require(time, "resample on", "times", Family.TIME, Family.CLOCK);
    int[] by = input.positions(spec.by(), "group by");
    Buckets buckets = new Buckets(time, spec);
    Stream<Resample.Aggregate> groupValues =
        Arrays.stream(by)
            .mapToObj(position -> input.column(position).name())
            .map(column -> new Resample.Aggregate(column, Resample.Statistic.FIRST, column));
    List<Measure> measures =
        Stream.concat(groupValues, spec.aggregates().stream())
            .map(aggregate -> Measure.of(input, aggregate))
            .toList();
    Column label = Column.of(time.column().name(), buckets.labelType());
    List<Column> columns =
        Stream.concat(Stream.of(label), measures.stream().map(Measure::result)).toList();
    return new BoundResample(
        input,
        TableSchema.of(name, columns).withTime(label.name()),
        time.position(),
        new Comparison(List.of(time), null).reader(0),
        KeyEncoder.of(input, by),
        buckets,
        measures);
  }
}
