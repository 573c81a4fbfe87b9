package dev.tenon.operators.bridge;

import dev.tenon.operators.live.Change;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.ValueReader;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Turns a caller's elements into changes. A stream that ends is loaded when it has ended; one that
 * does not says nothing of what it held at first, and counts as loaded from the start.
 */
final class IntoChanges<T> extends AbstractStreamOperator<Change>
    implements OneInputStreamOperator<T, Change>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final RowConverter converter;
  private final TableSchema schema;
  private final boolean ends;
  private final int[] key;

  /** The time column of a changing table, or -1. */
  private final int versionTime;

  private transient @Nullable ValueReader version;
  private transient ListState<Instant> storedNewest;
  private transient @Nullable TimestampData newest;

  IntoChanges(DataType type, TableSchema schema, boolean ends) {
    this.converter = new RowConverter(schema, type);
    this.schema = schema;
    this.ends = ends;
    this.key = schema.keyPositions();
    this.versionTime =
        key.length > 0 ? schema.names().indexOf(Objects.toString(schema.time(), "")) : -1;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    storedNewest =
        context
            .getOperatorStateStore()
            .getUnionListState(new ListStateDescriptor<>("newest", Types.INSTANT));
    storedNewest.get().forEach(time -> see(TimestampData.fromInstant(time)));
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    storedNewest.update(newest == null ? List.of() : List.of(newest.toInstant()));
  }

  @Override
  public void open() {
    converter.open(getUserCodeClassloader());
    version = versionTime < 0 ? null : new ValueReader(schema, versionTime);
    if (!ends) {
      output.collect(new StreamRecord<>(Change.LOADED));
    }
  }

  @Override
  public void processElement(StreamRecord<T> element) {
    RowData row = converter.fromObject(element.getValue());
    check(row);
    Object time = version == null ? null : version.stored(row);
    if (time != null) {
      see(Times.timestamp(time, schema.column(versionTime).type()));
    }
    if (!RowConverter.retracts(row)) {
      output.collect(new StreamRecord<>(Change.put(converter.stored(row))));
      return;
    }
    // A delete tends to carry the time of the row that it removes, not of the removal.
    Object removed =
        version == null || newest == null
            ? time
            : Times.exactly(newest, schema.column(versionTime).type());
    output.collect(new StreamRecord<>(Change.delete(converter.stored(row, versionTime, removed))));
  }

  private void check(RowData row) {
    if (key.length == 0 && row.getRowKind() != RowKind.INSERT) {
      throw new UserException(
              "%s has no key, but a row of kind %s".formatted(schema.label(), row.getRowKind()))
          .hint("name its key in RowStream.of");
    }
    for (int position : key) {
      if (row.isNullAt(position)) {
        throw new UserException(
            "a row of %s has null in its key column %s"
                .formatted(schema.label(), UserException.quote(schema.column(position).name())));
      }
    }
  }

  private void see(TimestampData time) {
    if (newest == null || time.compareTo(newest) > 0) {
      newest = time;
    }
  }

  @Override
  public void endInput() {
    if (ends) {
      output.collect(new StreamRecord<>(Change.LOADED));
    }
  }
}
