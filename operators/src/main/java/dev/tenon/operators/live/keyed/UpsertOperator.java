package dev.tenon.operators.live.keyed;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.live.SignalOperator;
import dev.tenon.operators.live.UpsertRule;
import dev.tenon.operators.memory.HeapBudget;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.Optional;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Applies an {@link UpsertRule} to a source's changes. Its state is each key's row, which a delete
 * frees.
 *
 * <p>History is the same records again, so it goes through the same state: a record from before the
 * one that made the row starts the key afresh, and the replay ends on the row that was there.
 */
final class UpsertOperator extends SignalOperator<Change>
    implements OneInputStreamOperator<KeyedChange, Change> {
  private static final long serialVersionUID = 1L;

  private final String table;
  private final TableSchema schema;
  private final UpsertRule rule;
  private transient HeapBudget.Share heap;
  private transient WriteBackCache<EncodedKey, Optional<Change>> rows;

  UpsertOperator(String table, TableSchema schema, UpsertRule rule) {
    this.table = table;
    this.schema = schema;
    this.rule = rule;
  }

  @Override
  public void initializeState(StateInitializationContext context) {
    ValueState<Change> stored =
        context
            .getKeyedStateStore()
            .getState(new ValueStateDescriptor<>("rows", new Change.Serializer()));
    heap = HeapBudget.forCaches(HeapBudget.CACHE_BYTES, 1);
    rows = new WriteBackCache<>(new StoredRows(stored), heap);
  }

  @Override
  public void processElement(StreamRecord<KeyedChange> element) throws IOException {
    EncodedKey key = element.getValue().key();
    Change change = element.getValue().change();
    if (change.kind() == Change.Kind.DELETE) {
      rows.put(key, Optional.empty());
      send(change);
      return;
    }
    boolean history = change.history() != 0;
    Change current =
        rows.get(key).filter(row -> !history || row.offset() <= change.offset()).orElse(null);
    byte[] row = apply(current, change);
    if (row != null) {
      Change put = change.withRow(row);
      rows.put(key, Optional.of(put));
      send(put);
    } else if (history && current != null) {
      // Compaction may have dropped the record that made the row.
      send(change.withRow(current.row()));
    }
  }

  private byte @Nullable [] apply(@Nullable Change current, Change put) {
    try {
      return rule.apply(current == null ? null : current.row(), put.row());
    } catch (UserException e) {
      if (put.history() == 0) {
        output.collect(
            Reject.TAG, new StreamRecord<>(Reject.of(e.getMessage(), table, schema, put)));
      }
      return null;
    }
  }

  @Override
  protected void onLoaded(int input) {
    send(Change.LOADED);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws IOException {
    rows.flush();
  }

  private void send(Change change) {
    output.collect(new StreamRecord<>(change));
  }

  private final class StoredRows implements WriteBackCache.Backing<EncodedKey, Optional<Change>> {
    private final ValueState<Change> state;

    StoredRows(ValueState<Change> state) {
      this.state = state;
    }

    @Override
    public Optional<Change> load(EncodedKey key) throws IOException {
      setCurrentKey(key);
      return Optional.ofNullable(state.value());
    }

    @Override
    public void store(EncodedKey key, Optional<Change> row) throws IOException {
      setCurrentKey(key);
      if (row.isPresent()) {
        state.update(row.get());
      } else {
        state.clear();
      }
    }

    @Override
    public long bytes(Optional<Change> row) {
      return row.map(change -> change.row().length).orElse(0);
    }
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeQuietly(heap);
    super.close();
  }
}
