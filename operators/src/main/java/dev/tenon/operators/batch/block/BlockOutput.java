package dev.tenon.operators.batch.block;

import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyBuffer;
import java.util.function.Consumer;
import org.apache.flink.runtime.execution.CancelTaskException;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Takes an operator's results, as rows or batches, and sends them on in blocks. */
public final class BlockOutput {
  private final Block.Builder builder;
  private final Consumer<Block> target;

  public BlockOutput(TableSchema table, Consumer<Block> target) {
    this.builder = new Block.Builder(table);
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

  /** Adds a row at one of some positions. */
  public void add(KeyVector positions, int index, BinaryRowData row) {
    builder.add(positions, index, row);
    if (builder.isFull()) {
      flush();
    }
  }

  /** Adds rows at their positions. */
  public void add(KeyedBatch batch) {
    flush();
    if (batch.rowCount() > 0) {
      target.accept(Block.at(batch.positions(), batch.rows()));
    }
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
      target.accept(builder.take());
    }
  }
}
