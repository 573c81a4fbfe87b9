package dev.tenon.operators.resample;

import dev.tenon.operators.batch.BlockOutput;
import dev.tenon.operators.batch.RowBlock;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.VarBinaryType;

/**
 * Aggregates a batch's rows where they are read, so that only partial bars are shuffled. When its
 * memory is full it sends what it has and starts again.
 */
final class PartialBars extends AbstractStreamOperator<RowBlock>
    implements OneInputStreamOperator<RowBlock, RowBlock>, BoundedOneInput {
  /** A bar's bucket and group as a sort key, and its stored form. */
  static final TableSchema SCHEMA =
      TableSchema.of(
          "partial bars",
          List.of(
              Column.of("key", new VarBinaryType(VarBinaryType.MAX_LENGTH)),
              Column.of("bar", new VarBinaryType(VarBinaryType.MAX_LENGTH))));

  private static final long serialVersionUID = 1L;
  private static final long MOST_BYTES = 32 << 20;
  private static final int ACCUMULATOR_BYTES = 100;

  private record Partial(byte[] firstPosition, Aggregator.Bar bar) {}

  private final String name;
  private final BoundResample resample;
  private transient Aggregator aggregator;
  private transient Map<ByteBuffer, Partial> partials;
  private transient KeyBuffer key;
  private transient Tally withoutTime;
  private transient long largestRow;

  PartialBars(String name, BoundResample resample) {
    this.name = name;
    this.resample = resample;
  }

  @Override
  public void open() {
    aggregator = new Aggregator(resample);
    partials = new HashMap<>();
    key = new KeyBuffer();
    withoutTime = Tally.open(getRuntimeContext(), name, Tally.What.NULL_LEFT);
  }

  @Override
  public void processElement(StreamRecord<RowBlock> element) throws IOException {
    RowBlock block = element.getValue();
    RowBlock.Cursor rows = block.cursor(resample.input().width());
    while (rows.next()) {
      TimestampData time = (TimestampData) resample.time().read(rows.row());
      if (time == null) {
        withoutTime.add(1);
        continue;
      }
      barOf(rows, time)
          .add(rows.row(), time, block.bytes(), rows.positionOffset(), rows.positionLength());
      largestRow = Math.max(largestRow, rows.row().getSizeInBytes());
      if (partials.size() * barBytes(resample, largestRow) > MOST_BYTES) {
        sendAll();
      }
    }
  }

  /** The most that a bar of rows of some size takes. */
  static long barBytes(BoundResample resample, long rowBytes) {
    return resample.result().width() * (ACCUMULATOR_BYTES + rowBytes);
  }

  private Aggregator.Bar barOf(RowBlock.Cursor row, TimestampData time) {
    TimestampData start = resample.buckets().startOf(time);
    key.clear();
    KeyEncoder.put(Comparison.Domain.TIME, start, key);
    resample.groups().encode(row.row(), key);
    Partial partial = partials.get(ByteBuffer.wrap(key.array(), 0, key.length()));
    if (partial == null) {
      partial = new Partial(row.position(), aggregator.open(start));
      partials.put(ByteBuffer.wrap(key.toBytes()), partial);
    }
    return partial.bar();
  }

  @Override
  public void endInput() throws IOException {
    sendAll();
  }

  @SuppressWarnings("ByteBufferBackingArray") // The stored keys wrap whole arrays.
  private void sendAll() throws IOException {
    BlockOutput blocks = new BlockOutput(block -> output.collect(new StreamRecord<>(block)));
    RowWriter writer = new RowWriter(SCHEMA);
    for (Map.Entry<ByteBuffer, Partial> entry : partials.entrySet()) {
      byte[] sortKey = entry.getKey().array();
      byte[] bar = entry.getValue().bar().toBytes();
      byte[] position = entry.getValue().firstPosition();
      writer.start();
      writer.setBytes(0, sortKey, 0, sortKey.length);
      writer.setBytes(1, bar, 0, bar.length);
      blocks.add(position, 0, position.length, writer.finish());
    }
    blocks.flush();
    partials.clear();
    largestRow = 0;
  }
}
