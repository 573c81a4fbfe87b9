package dev.tenon.operators.batch;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.schemas.TableSchema;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * A table that ends.
 *
 * @param name its name in the pipeline, under which it is counted
 * @param branches streams that together have its blocks. What is done to each by itself stays in
 *     its task, whereas blocks are serialized on their way into a union
 * @param inOrder whether each block is an unbroken, sorted stretch of the table, so that putting
 *     the blocks in the order of their first positions gives the whole table in order
 */
public record BatchTable(
    String name, TableSchema schema, List<DataStream<Block>> branches, boolean inOrder, Size size) {

  public BatchTable(
      String name, TableSchema schema, DataStream<Block> blocks, boolean inOrder, Size size) {
    this(name, schema, List.of(blocks), inOrder, size);
  }

  /** An estimate, for choosing a plan. A result never depends on it. */
  public record Size(long rows, long bytes) implements Serializable {
    public static final Size UNKNOWN = new Size(1L << 40, 1L << 46);

    public Size plus(Size other) {
      return new Size(
          Math.min(rows + other.rows, UNKNOWN.rows), Math.min(bytes + other.bytes, UNKNOWN.bytes));
    }
  }

  public DataStream<Block> blocks() {
    return branches.stream().reduce(DataStream::union).orElseThrow();
  }

  public BatchTable withSchema(TableSchema relabelled) {
    return new BatchTable(name, relabelled, branches, inOrder, size);
  }
}
