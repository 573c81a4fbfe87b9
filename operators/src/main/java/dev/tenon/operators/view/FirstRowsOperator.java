package dev.tenon.operators.view;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.Reject;
import dev.tenon.schemas.TableSchema;
import java.io.IOException;
import java.util.Comparator;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Makes a changing table of a file that has no key, by taking its join columns as one. Of rows that
 * repeat them the first in the file stays, and the others are rejects.
 */
final class FirstRowsOperator extends AbstractStreamOperator<Change>
    implements OneInputStreamOperator<KeyedChange, Change> {
  private static final long serialVersionUID = 1L;
  private static final Comparator<Change> FILE_ORDER =
      Comparator.comparingInt(Change::partition).thenComparingLong(Change::offset);

  private final String table;
  private final TableSchema keyed;
  private transient ValueState<Change> firstRows;

  FirstRowsOperator(String table, TableSchema keyed) {
    this.table = table;
    this.keyed = keyed;
  }

  @Override
  public void initializeState(StateInitializationContext context) {
    firstRows =
        context
            .getKeyedStateStore()
            .getState(new ValueStateDescriptor<>("first rows", new Change.Serializer()));
  }

  @Override
  public void processElement(StreamRecord<KeyedChange> element) throws IOException {
    Change row = element.getValue().change();
    Change first = firstRows.value();
    int order = first == null ? -1 : FILE_ORDER.compare(row, first);
    if (order <= 0) {
      firstRows.update(row);
      output.collect(new StreamRecord<>(row));
    }
    if (first != null && order != 0) {
      String reason =
          "an earlier row of %s has the same %s; give the table a key, so that a view can tell its rows apart"
              .formatted(keyed.label(), String.join(", ", keyed.key()));
      output.collect(
          Reject.TAG, new StreamRecord<>(Reject.of(reason, table, keyed, order < 0 ? first : row)));
    }
  }

  @Override
  public void processRecordAttributes(RecordAttributes loaded) {
    output.collect(new StreamRecord<>(Change.LOADED));
  }
}
