package dev.tenon.operators.bridge;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.BlockOutput;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Packs the rows of a stream that ends. Their order is that of some columns, then of the subtasks,
 * then of arrival.
 */
public final class IntoBlocks extends AbstractStreamOperator<Block>
    implements OneInputStreamOperator<Change, Block>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  private final TableSchema schema;
  private final KeyEncoder order;
  private transient BlockOutput blocks;
  private transient KeyBuffer position;
  private transient long count;

  public IntoBlocks(TableSchema schema, int... orderBy) {
    this.schema = schema;
    this.order = KeyEncoder.of(schema, orderBy);
  }

  @Override
  public void open() {
    blocks = new BlockOutput(schema, block -> output.collect(new StreamRecord<>(block)));
    position = new KeyBuffer();
  }

  @Override
  public void processElement(StreamRecord<Change> element) {
    Change change = element.getValue();
    if (change.kind() == Change.Kind.DELETE) {
      throw new UserException(
          "%s retracts a row, which only streaming mode can follow".formatted(schema.label()));
    }
    if (change.kind() == Change.Kind.PUT) {
      BinaryRowData row = Rows.wrap(change.row(), schema.width());
      position.clear();
      order.encode(row, position);
      position.putShortest(getRuntimeContext().getTaskInfo().getIndexOfThisSubtask());
      position.putShortest(count++);
      blocks.add(position, row);
    }
  }

  @Override
  public void endInput() {
    blocks.flush();
  }
}
