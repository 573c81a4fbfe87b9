package dev.tenon.operators.batch;

import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.values.KeyBuffer;
import java.util.Arrays;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Gives each row its key, and packs the rows into one block for each task that they go to. */
final class KeyingOperator extends AbstractStreamOperator<KeyedBlock>
    implements OneInputStreamOperator<Block, KeyedBlock>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final RowKey rowKey;
  private final int tasks;

  private transient KeyedBlock.Builder[] builders;
  private transient KeyBuffer key;

  /** With one task, rows of different blocks are never packed together. */
  @SuppressWarnings("NullAway.Init")
  KeyingOperator(RowKey rowKey, int tasks) {

    this.rowKey = rowKey;
    this.tasks = tasks;
  }

  @Override
  public void open() throws Exception {
    super.open();
    rowKey.open(getRuntimeContext());
    key = new KeyBuffer();
    builders = new KeyedBlock.Builder[tasks];
    Arrays.setAll(builders, task -> new KeyedBlock.Builder());
  }

  @Override
  public void processElement(StreamRecord<Block> record) {
    Block block = record.getValue();
    int home = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() % tasks;
    boolean withPosition = rowKey.cargo() != RowKey.Cargo.ROW;
    boolean withRow = rowKey.cargo() != RowKey.Cargo.POSITION;
    KeyBuffer position = new KeyBuffer();
    BinaryRowData noFields = Rows.wrap(new byte[0], 0);
    Block.Cursor rows = block.cursor();
    while (rows.next()) {
      key.clear();
      int hashed = rowKey.write(rows, key);
      if (hashed == RowKey.DROP) {
        continue;
      }
      int target =
          tasks == 1 || hashed == RowKey.ANYWHERE
              ? home
              : KeyBytes.part(KeyBytes.hash(key.array(), 0, hashed), 0, tasks);
      position.clear();
      if (withPosition) {
        rows.appendPosition(position);
      }
      builders[target].add(key, position, withRow ? rows.row() : noFields);
      if (tasks > 1 && builders[target].isFull()) {
        send(target);
      }
    }
    if (tasks == 1) {
      send(0);
    }
  }

  @Override
  public void endInput() {
    for (int target = 0; target < tasks; target++) {
      send(target);
    }
  }

  private void send(int target) {
    if (!builders[target].isEmpty()) {
      output.collect(new StreamRecord<>(builders[target].take(target)));
    }
  }
}
