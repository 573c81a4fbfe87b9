package dev.tenon.operators.resample;

import dev.tenon.operators.aggregate.Aggregates;
import dev.tenon.operators.aggregate.BatchAggregation;
import dev.tenon.operators.aggregate.GroupAccumulators;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Provenance;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Resample;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import dev.tenon.schemas.values.TypeFamily;
import dev.tenon.schemas.values.ValuePrinter;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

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
    implements BatchAggregation.Rule {

  static BoundResample of(String name, TableSchema input, Resample spec) {
    ColumnRef time = new ColumnRef(input, input.position(spec.on(), "resample on"));
    TypeFamily.require(time, "resample on", "times", TypeFamily.TIME, TypeFamily.CLOCK);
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

  /** Null if the row is in no bucket: it has no time, or an infinite one. */
  @Nullable TimestampData timeOf(RowData row) {
    return time.read(row) instanceof TimestampData at && !Times.isInfinite(at) ? at : null;
  }

  /** A group's bytes begin with its bucket's start, as two numbers. */
  @Override
  public boolean place(BinaryRowData row, KeyBuffer group, KeyBuffer order) {
    TimestampData at = timeOf(row);
    if (at != null) {
      TimestampData start = buckets.startOf(at);
      group.putLong(start.getMillisecond());
      group.putLong(start.getNanoOfMillisecond());
      groups.encode(row, group);
      KeyEncoder.put(Comparison.Domain.TIME, at, order);
    }
    return at != null;
  }

  @Override
  public void finish(byte[] group, GroupAccumulators summary, RowWriter bar) {
    ByteBuffer start = ByteBuffer.wrap(group);
    long millis = start.getLong() ^ Long.MIN_VALUE;
    finish(TimestampData.fromEpochMillis(millis, (int) start.getLong()), summary, bar);
  }

  /** Sets the fields of a bar. A sum that its type cannot hold is refused. */
  void finish(TimestampData start, GroupAccumulators summary, RowWriter bar) {
    Object label = buckets.label(start);
    bar.set(0, label);
    try {
      summary.finish(bar, 1);
    } catch (UserException e) {
      throw e.at(result.label() + ", bucket " + ValuePrinter.print(label, buckets.labelType()));
    }
  }
}
