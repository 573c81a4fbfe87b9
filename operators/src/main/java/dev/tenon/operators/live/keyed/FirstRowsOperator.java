package dev.tenon.operators.live.keyed;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.SignalOperator;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.JsonPrinter;
import java.io.IOException;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Makes a changing table of a file that has no key, by taking its join columns as one. A file that
 * repeats them is refused, which happens before a view on it sends anything.
 */
public final class FirstRowsOperator extends SignalOperator<Change>
    implements OneInputStreamOperator<KeyedChange, Change> {
  private static final long serialVersionUID = 1L;

  private final String table;
  private final TableSchema keyed;
  private transient ValueState<Change> firstRows;

  public FirstRowsOperator(String table, TableSchema keyed) {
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
    if (first != null && (first.partition() != row.partition() || first.offset() != row.offset())) {
      String values =
          new String(
              new JsonPrinter(keyed, keyed.keyPositions())
                  .bytes(Rows.wrap(row.row(), keyed.width())),
              UTF_8);
      throw new SuppressRestartsException(
          new UserException(
                  "cannot make a view of %s: it has no key, and several of its rows have %s"
                      .formatted(table, values))
              .hint(
                  "give it a key by which a view can tell its rows apart, or remove the repeats"));
    }
    firstRows.update(row);
    output.collect(new StreamRecord<>(row));
  }

  @Override
  protected void onLoaded(int input) {
    output.collect(new StreamRecord<>(Change.LOADED));
  }
}
