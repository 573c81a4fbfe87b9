package dev.tenon.operators.resample;

import dev.tenon.operators.aggregate.Summary;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import dev.tenon.schemas.values.ValuePrinter;
import java.io.IOException;
import java.util.function.Supplier;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Keeps, stores and finishes the aggregates of buckets, for one thread. */
final class Aggregator {
  private final Buckets buckets;
  private final Supplier<Summary> summaries;
  private final RowWriter writer;
  private final String name;
  private final KeyBuffer order = new KeyBuffer();
  private final DataOutputSerializer stored = new DataOutputSerializer(256);

  Aggregator(BoundResample resample) {
    buckets = resample.buckets();
    summaries = resample.aggregates().summaries();
    writer = new RowWriter(resample.result());
    name = resample.result().label();
  }

  Bar open(TimestampData start) {
    return new Bar(start);
  }

  Bar read(byte[] bytes) throws IOException {
    DataInputView source = new DataInputDeserializer(bytes);
    Bar bar = new Bar(TimestampData.fromEpochMillis(source.readLong(), source.readInt()));
    bar.merge(bytes);
    return bar;
  }

  /** The aggregates of one bucket and group, over some of its rows. */
  final class Bar {
    private static final int START_BYTES = Long.BYTES + Integer.BYTES;

    private final TimestampData start;
    private final Summary summary = summaries.get();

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

    void merge(byte[] other) throws IOException {
      summary.merge(new DataInputDeserializer(other, START_BYTES, other.length - START_BYTES));
    }

    /** The form in which a bar travels and is stored. */
    byte[] toBytes() throws IOException {
      stored.clear();
      stored.writeLong(start.getMillisecond());
      stored.writeInt(start.getNanoOfMillisecond());
      summary.write(stored);
      return stored.getCopyOfBuffer();
    }

    /** The result row, valid until the next call. A sum that its type cannot hold is refused. */
    BinaryRowData finish() {
      Object label = buckets.label(start);
      writer.start();
      writer.set(0, label);
      try {
        summary.finish(writer, 1);
      } catch (UserException e) {
        throw e.at(name + ", bucket " + ValuePrinter.print(label, buckets.labelType()));
      }
      return writer.finish();
    }
  }
}
