package dev.tenon.jobs.sql;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.Rows;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** Makes changes of a query's rows, and LOADED of its first watermark. */
final class OutOfQuery extends AbstractStreamOperator<Change>
    implements OneInputStreamOperator<Row, Change> {
  private static final long serialVersionUID = 1L;

  private final TypedRows rows;
  private final DataStructureConverter<Object, Object> converter;
  private boolean loaded;

  OutOfQuery(TypedRows rows) {
    this.rows = rows;
    this.converter = DataStructureConverters.getConverter(rows.external());
  }

  @Override
  public void open() {
    converter.open(getUserCodeClassloader());
  }

  @Override
  public void processElement(StreamRecord<Row> record) {
    byte[] row = Rows.bytes(rows.stored((RowData) converter.toInternal(record.getValue())));
    output.collect(
        new StreamRecord<>(
            record.getValue().getKind() == RowKind.DELETE ? Change.delete(row) : Change.put(row)));
  }

  @Override
  public void processWatermark(Watermark mark) {
    if (!loaded) {
      loaded = true;
      output.collect(new StreamRecord<>(Change.LOADED));
    }
  }
}
