package dev.tenon.operators.batch;

import dev.tenon.schemas.values.KeyBuffer;
import java.util.function.Consumer;
import org.apache.flink.runtime.execution.CancelTaskException;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Takes an operator's result rows and sends them on in blocks. */
public final class BlockOutput {
  private final Block.Builder builder = new Block.Builder();
  private final Consumer<Block> target;

  public BlockOutput(Consumer<Block> target) {
    this.target = target;
  }

  public void add(byte[] position, int offset, int length, BinaryRowData row) {
    builder.add(position, offset, length, row);
    if (builder.isFull()) {
      flush();
    }
  }

  public void add(KeyBuffer position, BinaryRowData row) {
    add(position.array(), 0, position.length(), row);
  }

  /** Adds a row at the position of another. */
  public void add(KeyedRow at, BinaryRowData row) {
    add(at.bytes(), at.positionOffset(), at.positionLength(), row);
  }

  /** A sweep is one long call, in which Flink has no other way to cancel the task. */
  public static void checkCancelled() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancelTaskException();
    }
  }

  /** Ends the current block. */
  public void flush() {
    checkCancelled();
    if (!builder.isEmpty()) {
      target.accept(builder.take(0));
    }
  }
}
