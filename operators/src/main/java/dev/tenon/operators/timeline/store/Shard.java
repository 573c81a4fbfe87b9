package dev.tenon.operators.timeline.store;

import dev.tenon.operators.rows.StateSerializer;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * All that an operator knows of one share of the keys. In state it is numbered pages of bytes: page
 * 0 is a header, the positive ones belong to the queue and the negative ones to the map. The header
 * holds how far time has come, since Flink restarts watermarks at the minimum.
 */
public final class Shard {
  private static final long HEADER = 0;

  /** How many due events have their keys fetched together. */
  private static final int BATCH = 64;

  private static final byte[] NO_ROW = new byte[0];

  public final int flinkKey;
  public final EventQueue queue;

  /** The newest millisecond that a row of each input has had. */
  public final long[] newest = {Long.MIN_VALUE, Long.MIN_VALUE};

  private final MapState<Long, byte[]> pages;
  private final PagedMap map;
  private final EventBuffer reminder = new EventBuffer();
  private final Event reminded = new Event();
  private byte @Nullable [] storedHeader;
  private long watermark = Long.MIN_VALUE;
  private long horizon = Long.MIN_VALUE;
  private long arrivals;
  private long waiting;

  /** Reads the shard that is Flink's current key. */
  public Shard(int flinkKey, MapState<Long, byte[]> pages) throws Exception {
    this.flinkKey = flinkKey;
    this.pages = pages;
    this.queue = new EventQueue(pages);
    this.map = new PagedMap(pages);
    storedHeader = pages.get(HEADER);
    if (storedHeader != null) {
      DataInputView header = new DataInputDeserializer(storedHeader);
      watermark = header.readLong();
      horizon = header.readLong();
      newest[0] = header.readLong();
      newest[1] = header.readLong();
      arrivals = header.readLong();
      waiting = header.readLong();
      queue.restore(header);
      map.restore(header);
    }
  }

  public static MapStateDescriptor<Long, byte[]> descriptor() {
    return new MapStateDescriptor<>("pages", LongSerializer.INSTANCE, new PageSerializer());
  }

  public void store() throws Exception {
    DataOutputSerializer header = new DataOutputSerializer(128);
    for (long field : new long[] {watermark, horizon, newest[0], newest[1], arrivals, waiting}) {
      header.writeLong(field);
    }
    queue.store(header);
    map.store(header);
    byte[] bytes = header.getCopyOfBuffer();
    if (!Arrays.equals(bytes, storedHeader)) {
      pages.put(HEADER, bytes);
      storedHeader = bytes;
    }
  }

  /** Stores the shard and frees its memory. */
  public void evict() throws Exception {
    map.evict();
    store();
  }

  public long memory() {
    return queue.memory() + map.memory();
  }

  public long nextArrival() {
    return arrivals++;
  }

  public void moveTo(long newWatermark, long newHorizon) {
    watermark = Math.max(watermark, newWatermark);
    horizon = Math.max(horizon, newHorizon);
  }

  /** The last millisecond that time has passed. */
  public long watermark() {
    return watermark;
  }

  /**
   * The last millisecond for which events have come due: the watermark, or after a long idle spell
   * later.
   */
  public long horizon() {
    return horizon;
  }

  public PagedMap map() {
    return map;
  }

  /** Keeps an event until it is due. */
  public void enqueue(Event event) {
    queue.add(event);
  }

  /** The views that {@link #drain} needs, which can serve one shard after another. */
  public static Event[] newBatch() {
    Event[] batch = new Event[BATCH];
    Arrays.setAll(batch, index -> new Event());
    return batch;
  }

  /** Hands over the events that are due, in order, through the views of a batch. */
  public void drain(long until, Event[] batch, ThrowingConsumer<Event, Exception> consumer)
      throws Exception {
    queue.drain(
        until,
        batch,
        count -> {
          map.prefetch(batch, count);
          for (int i = 0; i < count; i++) {
            consumer.accept(batch[i]);
          }
        });
  }

  /** Makes an event without a row come due at a time. */
  public void remind(Event.Kind kind, TimestampData time, MapKey key) {

    long rank = Event.rank(time.getNanoOfMillisecond(), kind, -1, 0);
    reminder.add(time.getMillisecond(), rank, 0, key.toBytes(), key.length(), NO_ROW);
    queue.add(reminded.pointTo(reminder.take(), 0));
  }

  /**
   * Counts rows that have begun, or with a negative count have ceased, to wait for time to pass.
   */
  public void addWaiting(int count) {
    waiting += count;
  }

  public long waiting() {
    return waiting;
  }

  /** Its version stands for every layout within a page, the operators' own values included. */
  public static final class PageSerializer extends StateSerializer<byte[]> {
    private static final long serialVersionUID = 1L;

    public PageSerializer() {
      super("timeline-page", 1);
    }

    @Override
    public void serialize(byte[] page, DataOutputView target) throws IOException {
      writeBytes(page, target);
    }

    @Override
    public byte[] deserialize(DataInputView source) throws IOException {
      return readBytes(source);
    }
  }
}
