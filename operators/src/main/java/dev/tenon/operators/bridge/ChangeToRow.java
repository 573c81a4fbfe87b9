package dev.tenon.operators.bridge;

import dev.tenon.operators.live.ByColumns;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.ValueReader;
import java.io.IOException;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Turns changes into Flink's rows, with their event times as timestamps. */
public final class ChangeToRow extends AbstractStreamOperator<Row>
    implements OneInputStreamOperator<Change, Row> {
  private static final long serialVersionUID = 1L;

  /** How changes are spelt. */
  public enum Form {
    INSERTS,
    /** A delete has only its key. */
    UPSERTS,
    /** An update or delete repeats the old row, which takes one row of state for each key. */
    RETRACTIONS
  }

  private final TableSchema schema;
  private final Form form;
  private final RowConverter converter;
  private final @Nullable ValueReader time;
  private transient @Nullable ValueState<Change> current;

  private ChangeToRow(TableSchema schema, Form form, DataType type) {
    this.schema = schema;
    this.form = form;
    this.converter = new RowConverter(schema, type);
    this.time =
        schema.time() == null
            ? null
            : new ValueReader(schema, schema.names().indexOf(schema.time()));
  }

  public static DataStream<Row> of(LiveStep step, LiveTable table, Form form) {
    TableSchema schema = table.schema();
    TableSchema shown =
        form == Form.UPSERTS
            ? schema.withColumns(schema.columns().stream().map(Column::nullable).toList())
            : schema;
    DataType type = TypeConversions.fromLogicalToDataType(shown.storedType().copy(false));
    ChangeToRow operator = new ChangeToRow(schema, form, type);
    DataStream<Change> changes =
        form == Form.RETRACTIONS
            ? step.chain(
                    "keys",
                    table.changes(),
                    table.changes().filter(change -> change.kind() != Change.Kind.LOADED))
                .keyBy(new ByColumns(schema, schema.keyPositions()), Types.STRING)
            : table.changes();
    return step.chain(
        "out", changes, changes.transform("out", ExternalTypeInfo.<Row>of(type), operator));
  }

  @Override
  public void open() {
    converter.open(getUserCodeClassloader());
    if (form == Form.RETRACTIONS) {
      current = getRuntimeContext().getState(new ValueStateDescriptor<>("current", Change.TYPE));
    }
  }

  @Override
  public void processElement(StreamRecord<Change> element) throws IOException {
    Change change = element.getValue();
    boolean put = change.kind() == Change.Kind.PUT;
    if (change.kind() == Change.Kind.LOADED) {
      return;
    }
    if (current == null) {
      send(
          !put ? RowKind.DELETE : form == Form.UPSERTS ? RowKind.UPDATE_AFTER : RowKind.INSERT,
          change);
      return;
    }
    Change old = current.value();
    if (old != null) {
      send(put ? RowKind.UPDATE_BEFORE : RowKind.DELETE, old);
    }
    if (put) {
      send(old == null ? RowKind.INSERT : RowKind.UPDATE_AFTER, change);
      current.update(change);
    } else {
      current.clear();
    }
  }

  private void send(RowKind kind, Change change) {
    RowData fields = Rows.wrap(change.row(), schema.width());
    Row row = converter.toRow(fields, kind);
    Object at = time == null ? null : time.read(fields);
    output.collect(
        at == null
            ? new StreamRecord<>(row)
            : new StreamRecord<>(
                row,
                at instanceof Integer day
                    ? day * 86_400_000L
                    : ((TimestampData) at).getMillisecond()));
  }
}
