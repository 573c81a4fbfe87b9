package dev.tenon.operators.resample;

import dev.tenon.operators.aggregate.GroupAccumulators;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.IOException;
import java.util.function.Supplier;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Keeps, stores and finishes the aggregates of buckets, for one thread. */
final class Aggregator {
  private final BoundResample resample;
  private final Supplier<GroupAccumulators> summaries;
  private final RowWriter writer;
  private final KeyBuffer order = new KeyBuffer();
  private final DataOutputSerializer stored = new DataOutputSerializer(256);

  Aggregator(BoundResample resample) {
    this.resample = resample;
    summaries = resample.aggregates().summaries();
    writer = new RowWriter(resample.result());
  }

  Bar open(TimestampData start) {
    return new Bar(start);
  }

  Bar read(byte[] bytes) throws IOException {
    DataInputView source = new DataInputDeserializer(bytes);
    Bar bar = new Bar(TimestampData.fromEpochMillis(source.readLong(), source.readInt()));
    bar.summary.merge(source);
    return bar;
  }

  /** The aggregates of one bucket and group, over some of its rows. */
  final class Bar {
    private final TimestampData start;
    private final GroupAccumulators summary = summaries.get();

    private Bar(TimestampData start) {
      this.start = start;
    }

    /** Takes a row, with the bytes that order it among rows of the same time. */
    void add(BinaryRowData row, TimestampData time, byte[] position, int offset, int length) {
      order.clear();
      KeyEncoder.put(Comparison.Domain.TIME, time, order);
      order.putBytes(position, offset, length);
      summary.add(row, order);
    }

    /** The form in which a bar is stored. */
    byte[] toBytes() throws IOException {
      stored.clear();
      stored.writeLong(start.getMillisecond());
      stored.writeInt(start.getNanoOfMillisecond());
      summary.write(stored);
      return stored.getCopyOfBuffer();
    }

    /** The result row, valid until the next call. A sum that its type cannot hold is refused. */
    BinaryRowData finish() {
      writer.start();
      resample.finish(start, summary, writer);
      return writer.finish();
    }
  }
}
