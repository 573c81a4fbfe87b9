package dev.tenon.operators.resample;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.WrongGuess;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.block.KeyedBatches;
import dev.tenon.operators.batch.block.KeyedCursor;
import dev.tenon.operators.batch.shuffle.SortKeys;
import dev.tenon.operators.batch.sort.Sweep;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.RowAssembler;
import dev.tenon.operators.rows.Tallies;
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
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Resamples rows that are in order of their buckets. It holds the groups of one bucket at a time.
 */
record BucketWalk(BoundResample resample) implements Sweep {
  private static final long MOST_BYTES = 64 << 20;

  /** A row's bucket. Rows without a time are counted and left out. */
  record BucketKey(String name, BoundResample resample) implements SortKeys {
    @Override
    public KeyedBatch keyed(Block block) {
      int[] column = {resample.timePosition()};
      ColumnBatch times = block.columns().select(column);
      RowAssembler rows = new RowAssembler(resample.input(), column);
      return KeyedBatch.of(
          block,
          KeyVector.of(
              block.rowCount(),
              (row, key) -> {
                TimestampData time = resample.timeOf(rows.row(times, row));
                if (time != null) {
                  KeyEncoder.put(Comparison.Domain.TIME, resample.buckets().startOf(time), key);
                }
                return time != null;
              }));
    }

    @Override
    public KeyedBatch admit(Block block, KeyedBatch keyed, Tallies tallies) {
      KeyedBatch timed = keyed.withoutAbsent();
      tallies.add(name, Tally.What.NULL_LEFT, keyed.rowCount() - timed.rowCount());
      return timed;
    }
  }

  @Override
  public void run(List<KeyedBatches> inputs, Sweep.Task task) throws IOException {
    Aggregator aggregator = new Aggregator(resample);

    KeyBuffer key = new KeyBuffer();
    KeyedCursor rows = new KeyedCursor(inputs.get(0));
    for (boolean more = rows.next(); more; ) {
      Map<ByteBuffer, Aggregator.Bar> bars = new HashMap<>();
      List<byte[]> groups = new ArrayList<>();
      long bytes = 0;
      do {
        BinaryRowData fields = rows.row();
        TimestampData time = requireNonNull(resample.timeOf(fields));
        key.clear();
        rows.batch().key().appendTo(rows.index(), key);
        resample.groups().encode(fields, key);
        Aggregator.Bar bar = bars.get(ByteBuffer.wrap(key.array(), 0, key.length()));
        if (bar == null) {
          bar = aggregator.open(resample.buckets().startOf(time));
          groups.add(key.toBytes());
          bars.put(ByteBuffer.wrap(groups.get(groups.size() - 1)), bar);
          bytes += resample.aggregates().summaryBytes(fields.getSizeInBytes());
        }
        if (bytes > MOST_BYTES) {
          throw new WrongGuess(
              WrongGuess.Guess.ORDER, "the groups of a bucket do not fit in memory");
        }
        key.clear();
        rows.batch().positions().appendTo(rows.index(), key);
        bar.add(fields, time, key.array(), 0, key.length());
        more = rows.next();
      } while (!rows.startsKey());
      groups.sort(Arrays::compareUnsigned);
      for (byte[] group : groups) {
        task.output()
            .add(group, 0, group.length, requireNonNull(bars.get(ByteBuffer.wrap(group))).finish());
      }
    }
  }
}
