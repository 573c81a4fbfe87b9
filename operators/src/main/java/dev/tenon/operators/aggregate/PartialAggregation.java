package dev.tenon.operators.aggregate;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.BlockOutput;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.types.logical.VarBinaryType;

/**
 * Aggregates a batch's rows where they are read, so that only summaries are shuffled. When its
 * memory is full it sends what it has and starts again.
 */
final class PartialAggregation extends AbstractStreamOperator<Block>
    implements OneInputStreamOperator<Block, Block>, BoundedOneInput {
  /** A group as a sort key, and a summary of some of its rows. */
  static final TableSchema SCHEMA =
      TableSchema.of(
          "partial summaries",
          List.of(
              Column.of("group", new VarBinaryType(VarBinaryType.MAX_LENGTH)),
              Column.of("summary", new VarBinaryType(VarBinaryType.MAX_LENGTH))));

  private static final long serialVersionUID = 1L;
  private static final long MOST_BYTES = 32 << 20;

  private record Partial(byte[] firstPosition, GroupAccumulators summary) {}

  private final String name;
  private final BatchAggregation.Rule rule;
  private transient Supplier<GroupAccumulators> summaries;
  private transient Map<ByteBuffer, Partial> partials;
  private transient KeyBuffer group;
  private transient KeyBuffer order;
  private transient Tally leftOut;
  private transient long largestRow;

  PartialAggregation(String name, BatchAggregation.Rule rule) {
    this.name = name;
    this.rule = rule;
  }

  @Override
  public void open() {
    summaries = rule.aggregates().summaries();
    partials = new HashMap<>();
    group = new KeyBuffer();
    order = new KeyBuffer();
    leftOut = Tally.open(getRuntimeContext(), name, Tally.What.NULL_LEFT);
  }

  @Override
  public void processElement(StreamRecord<Block> element) throws IOException {
    Block block = element.getValue();
    for (Block.Cursor rows = block.cursor(); rows.next(); ) {
      group.clear();
      order.clear();
      if (!rule.place(rows.row(), group, order)) {
        leftOut.add(1);
        continue;
      }
      Partial partial = partials.get(ByteBuffer.wrap(group.array(), 0, group.length()));
      if (partial == null) {
        partial = new Partial(rows.position(), summaries.get());
        partials.put(ByteBuffer.wrap(group.toBytes()), partial);
      }
      rows.appendPosition(order);
      partial.summary.add(rows.row(), order);
      largestRow = Math.max(largestRow, rows.row().getSizeInBytes());
      if (partials.size() * rule.aggregates().summaryBytes(largestRow) > MOST_BYTES) {
        sendAll();
      }
    }
  }

  @Override
  public void endInput() throws IOException {
    sendAll();
  }

  @SuppressWarnings("ByteBufferBackingArray") // The stored keys wrap whole arrays.
  private void sendAll() throws IOException {
    BlockOutput blocks =
        new BlockOutput(SCHEMA, block -> output.collect(new StreamRecord<>(block)));
    RowWriter writer = new RowWriter(SCHEMA);
    DataOutputSerializer summary = new DataOutputSerializer(256);
    for (Map.Entry<ByteBuffer, Partial> entry : partials.entrySet()) {
      byte[] sortKey = entry.getKey().array();
      byte[] position = entry.getValue().firstPosition;
      summary.clear();
      entry.getValue().summary.write(summary);
      writer.start();
      writer.setBytes(0, sortKey, 0, sortKey.length);
      writer.setBytes(1, summary.getSharedBuffer(), 0, summary.length());
      blocks.add(position, 0, position.length, writer.finish());
    }
    blocks.flush();
    partials.clear();
    largestRow = 0;
  }
}
