package dev.tenon.operators.resample;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.Block;
import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.KeyedRows;
import dev.tenon.operators.batch.RowKey;
import dev.tenon.operators.batch.Sweep;
import dev.tenon.operators.batch.WrongGuess;
import dev.tenon.operators.batch.presorted.Presorted;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Resamples rows that are in order of their buckets. It holds the groups of one bucket at a time.
 */
record BucketWalk(BoundResample resample) implements Presorted.Walk {
  private static final long MOST_BYTES = 64 << 20;

  /** A row's bucket. Rows without a time are counted and left out. */
  static final class BucketKey implements RowKey {
    private static final long serialVersionUID = 1L;

    private final String name;
    private final BoundResample resample;

    private transient @Nullable Tally withoutTime;

    BucketKey(String name, BoundResample resample) {
      this.name = name;
      this.resample = resample;
    }

    @Override
    public void open(RuntimeContext context) {
      withoutTime = Tally.open(context, name, Tally.What.NULL_LEFT);
    }

    @Override
    public int write(Block.Cursor row, KeyBuffer key) {
      TimestampData time = resample.timeOf(row.row());
      if (time != null) {
        KeyEncoder.put(Comparison.Domain.TIME, resample.buckets().startOf(time), key);
        return key.length();
      }
      if (withoutTime != null) {
        withoutTime.add(1);
      }
      return DROP;
    }
  }

  @Override
  public void run(List<KeyedRows> inputs, Sweep.Task task) throws IOException {
    Aggregator aggregator = new Aggregator(resample);
    BinaryRowData fields = new BinaryRowData(resample.input().width());
    KeyBuffer key = new KeyBuffer();
    KeyedRow first = new KeyedRow();
    KeyedRows rows = inputs.get(0);
    for (KeyedRow row = rows.next(); row != null; ) {
      Map<ByteBuffer, Aggregator.Bar> bars = new HashMap<>();
      List<byte[]> groups = new ArrayList<>();
      long bytes = 0;
      for (first.copyFrom(row); row != null && row.hasKeyOf(first); row = rows.next()) {
        TimestampData time = requireNonNull(resample.timeOf(row.row(fields)));
        key.clear();
        key.putBytes(row.bytes(), row.keyOffset(), row.keyLength());
        resample.groups().encode(fields, key);
        Aggregator.Bar bar = bars.get(ByteBuffer.wrap(key.array(), 0, key.length()));
        if (bar == null) {
          bar = aggregator.open(resample.buckets().startOf(time));
          groups.add(key.toBytes());
          bars.put(ByteBuffer.wrap(groups.get(groups.size() - 1)), bar);
          bytes += resample.aggregates().summaryBytes(row.rowLength());
        }
        if (bytes > MOST_BYTES) {
          throw new WrongGuess(
              WrongGuess.Guess.ORDER, "the groups of a bucket do not fit in memory");
        }
        bar.add(fields, time, row.bytes(), row.positionOffset(), row.positionLength());
      }
      groups.sort(Arrays::compareUnsigned);
      for (byte[] group : groups) {
        task.output()
            .add(group, 0, group.length, requireNonNull(bars.get(ByteBuffer.wrap(group))).finish());
      }
    }
  }
}
