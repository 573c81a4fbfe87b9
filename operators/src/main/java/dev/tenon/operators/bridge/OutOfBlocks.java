package dev.tenon.operators.bridge;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.SignalOperator;
import dev.tenon.operators.rows.Rows;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Unpacks the result of a batch operator. Its rows come after all of its inputs' watermarks, so
 * time stands still here until they are out.
 */
final class OutOfBlocks extends SignalOperator<Change>
    implements OneInputStreamOperator<Block, Change>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  @Override
  public void processElement(StreamRecord<Block> element) {
    for (Block.Cursor rows = element.getValue().cursor(); rows.next(); ) {
      output.collect(new StreamRecord<>(Change.put(Rows.bytes(rows.row()))));
    }
  }

  @Override
  public void processWatermark(Watermark mark) {}

  @Override
  protected void onIdleness(int unused, boolean idle) {}

  @Override
  public void endInput() {
    output.collect(new StreamRecord<>(Change.LOADED));
    output.emitWatermark(Watermark.MAX_WATERMARK);
  }
}
