package dev.tenon.operators.resample;

import dev.tenon.operators.aggregate.Aggregates;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Provenance;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.Resample;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.Family;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * A resampling checked against its table. The result has the bucket's label, the by columns and the
 * aggregates.
 *
 * @param aggregates the result's columns after the label
 */
record BoundResample(
    TableSchema input,
    TableSchema result,
    int timePosition,
    Comparison.Reader time,
    KeyEncoder groups,
    Buckets buckets,
    Aggregates aggregates)
    implements Serializable {

  static BoundResample of(String name, TableSchema input, Resample spec) {
    ColumnRef time = new ColumnRef(input, input.position(spec.on(), "resample on"));
    Family.require(time, "resample on", "times", Family.TIME, Family.CLOCK);
    int[] by = input.positions(spec.by(), "group by");
    Buckets buckets = new Buckets(time, spec);
    Aggregates aggregates = Aggregates.grouped(input, by, spec.aggregates());
    Column label =
        new Column(
            time.column().name(), buckets.labelType(), null, time.column().zone(), Provenance.NONE);
    List<Column> columns = Stream.concat(Stream.of(label), aggregates.columns().stream()).toList();
    return new BoundResample(
        input,
        TableSchema.of(name, columns).withTime(label.name()),
        time.position(),
        new Comparison(List.of(time), null).reader(0),
        KeyEncoder.of(input, by),
        buckets,
        aggregates);
  }
}
