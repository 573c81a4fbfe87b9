package dev.tenon.operators.resample;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.rows.RowView;
import dev.tenon.operators.rows.Tally;
import dev.tenon.operators.timeline.EventBlock;
import dev.tenon.operators.timeline.TimedInput;
import dev.tenon.operators.timeline.TimelineOperator;
import dev.tenon.operators.timeline.store.Event;
import dev.tenon.operators.timeline.store.MapKey;
import dev.tenon.operators.timeline.store.Shard;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Resample;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.time.Duration;
import java.util.List;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Resamples an event-time stream. State is one bar for each open bucket and group; rows are not
 * kept. A bar goes out, and is freed, when the watermark passes its bucket: with buckets of 10 ms,
 * the rows at 3 and 7 leave as one bar when the watermark reaches 9. A row for a bucket that has
 * closed is a reject.
 */
final class ResampleOperator extends TimelineOperator
    implements OneInputStreamOperator<EventBlock, Change> {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final BoundResample resample;
  private final TimedInput input;
  private transient Aggregator aggregator;
  private transient KeyBuffer scratch;
  private transient RowView view;
  private transient Tally late;
  private transient Tally withoutTime;

  ResampleOperator(String name, BoundResample resample, Resample spec, TimedInput input) {
    super(
        name,
        List.of(input),
        new Waiting(
            spec.label() == Resample.Edge.LEFT ? resample.buckets().longest() : Duration.ZERO,
            resample.buckets().longest()));
    this.name = name;
    this.resample = resample;
    this.input = input;
  }

  @Override
  public void open() throws Exception {
    super.open();
    aggregator = new Aggregator(resample);
    scratch = new KeyBuffer();
    view = new RowView(input.schema().width());
    late = tally(Tally.What.LATE);
    withoutTime = tally(Tally.What.NULL_LEFT);
  }

  @Override
  protected void arrive(Event row, Shard shard) throws Exception {
    if (!row.hasTime() || Times.isInfinite(row.time())) {
      withoutTime.add(1);
      reject(input, row, "it has no time, so it is in no bucket");
      return;
    }
    TimestampData start = resample.buckets().startOf(row.time());
    TimestampData last = resample.buckets().lastOf(start);
    if (last.getMillisecond() <= shard.horizon()) {
      late.add(1);
      reject(input, row, "late: its bucket had closed when it came");
      return;
    }
    MapKey key = barKey(row.key().toBytes(), start);
    byte[] stored = shard.map().get(key);
    Aggregator.Bar bar = stored == null ? aggregator.open(start) : aggregator.read(stored);
    scratch.clear();
    scratch.putShortest(row.partition());
    scratch.putShortest(row.offset());
    try {
      bar.add(row.row(view), row.time(), scratch.array(), 0, scratch.length());
    } catch (UserException e) {
      reject(input, row, e.getMessage());
      return;
    }
    byte[] updated = bar.toBytes();
    shard.map().put(key, updated, updated.length);
    if (stored == null) {
      shard.remind(Event.Kind.DEADLINE, last, key);
      shard.addWaiting(1);
    }
  }

  private MapKey barKey(byte[] group, TimestampData start) {
    scratch.clear();
    scratch.putBytes(group, 0, group.length);
    KeyEncoder.put(Comparison.Domain.TIME, start, scratch);
    return MapKey.of(scratch.toBytes());
  }

  @Override
  protected void due(Event deadline, Shard shard) throws Exception {
    MapKey key = deadline.key();
    Aggregator.Bar bar = aggregator.read(requireNonNull(shard.map().get(key)));
    shard.map().remove(key);
    shard.addWaiting(-1);
    BinaryRowData result;
    try {
      result = bar.finish();
    } catch (UserException e) {
      reject(new Reject(e.getMessage(), name, -1, -1, null, null, null));
      return;
    }
    send(result);
  }

  @Override
  protected long lastDeadline(long watermark) {
    Buckets buckets = resample.buckets();
    return buckets
        .lastOf(buckets.startOf(TimestampData.fromEpochMillis(watermark, 999_999)))
        .getMillisecond();
  }

  @Override
  public void processElement(StreamRecord<EventBlock> element) throws Exception {
    onBlock(0, element.getValue());
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    onWatermark(0, mark);
  }
}
