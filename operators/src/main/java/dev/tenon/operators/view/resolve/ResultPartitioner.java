package dev.tenon.operators.view.resolve;

import dev.tenon.operators.view.resolve.ResultBlock.Kind;
import dev.tenon.operators.view.resolve.ResultBlock.Owners;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Packs a Match subtask's events into one block per Resolve subtask, by the hash of the view's key.
 */
public final class ResultPartitioner {
  private static final int BLOCK_BYTES = 16 << 10;

  private final DataOutputSerializer[] blocks;
  private final Consumer<ResultBlock> output;
  private int history;
  private long rows;

  public ResultPartitioner(int targets, Consumer<ResultBlock> output) {
    this.blocks = new DataOutputSerializer[targets];
    this.output = output;
    Arrays.setAll(blocks, target -> new DataOutputSerializer(256));
  }

  static int target(int keyHash, int targets) {
    return Math.floorMod(keyHash, targets);
  }

  /** How many rows it has been given. */
  public long rows() {
    return rows;
  }

  /** Marks the rows that follow as history of this generation, or with 0 as news. */
  public void history(int generation) {
    if (history != generation) {
      flush();
      history = generation;
    }
  }

  public void row(int keyHash, Kind kind, long source, Owners owners, BinaryRowData row)
      throws IOException {
    int target = target(keyHash, blocks.length);
    ResultBlock.writeRow(kind, source, owners, row, blocks[target]);
    rows++;
    sendIfFull(target);
  }

  /** Tells of a move that can only touch the result row with this key. */
  public void move(int keyHash, Kind kind, int owner, long move) throws IOException {
    int target = target(keyHash, blocks.length);
    ResultBlock.writeMove(kind, owner, move, blocks[target]);
    sendIfFull(target);
  }

  public void moveToAll(Kind kind, int owner, long move) throws IOException {
    for (int target = 0; target < blocks.length; target++) {
      move(target, kind, owner, move);
    }
  }

  public void flush() {
    for (int target = 0; target < blocks.length; target++) {
      if (blocks[target].length() > 0) {
        send(target);
      }
    }
  }

  private void sendIfFull(int target) {
    if (blocks[target].length() >= BLOCK_BYTES) {
      send(target);
    }
  }

  private void send(int target) {
    output.accept(new ResultBlock(target, history, blocks[target].getCopyOfBuffer()));
    blocks[target].clear();
  }
}
