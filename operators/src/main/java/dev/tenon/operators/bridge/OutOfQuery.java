package dev.tenon.operators.bridge;

import dev.tenon.operators.live.Change;
import dev.tenon.schemas.TableSchema;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * Makes changes of a query's rows. A retraction becomes a delete that has the whole row, for {@link
 * SettledRows}. A log's first watermark becomes LOADED.
 */
public final class OutOfQuery extends AbstractStreamOperator<Change>
    implements OneInputStreamOperator<Row, Change> {
  private static final long serialVersionUID = 1L;

  /**
   * How the watermark of the result's time follows that of the inputs.
   *
   * @param shift 1 from instants to the zone's clock, -1 the other way, and 0 between like times
   */
  public record Clock(Duration lag, ZoneId zone, int shift) implements Serializable {
    long follow(long watermark) {
      int offset = zone.getRules().getOffset(Instant.ofEpochMilli(watermark)).getTotalSeconds();
      return watermark + shift * 1000L * offset - lag.plusNanos(999_999).toMillis();
    }
  }

  private final RowConverter rows;
  private final boolean isLog;
  private final boolean upserts;
  private final @Nullable Clock clock;

  private boolean loaded;
  private long sentWatermark = Long.MIN_VALUE;

  /**
   * @param upserts whether a row replaces its key's last one without a retraction
   * @param clock null if the result has no time
   */
  public OutOfQuery(TableSchema result, boolean upserts, @Nullable Clock clock) {
    this.rows = new RowConverter(result);
    this.isLog = result.key().isEmpty();
    this.upserts = upserts;
    this.clock = clock;
  }

  @Override
  public void open() {
    rows.open(getUserCodeClassloader());
  }

  @Override
  public void processElement(StreamRecord<Row> record) {
    RowData typed = rows.fromObject(record.getValue());
    byte[] row = rows.stored(typed);
    boolean leaves = RowConverter.retracts(typed);
    if (leaves || upserts) {
      output.collect(new StreamRecord<>(Change.delete(row)));
    }
    if (!leaves) {
      output.collect(new StreamRecord<>(Change.put(row)));
    }
  }

  @Override
  public void processWatermark(Watermark mark) {
    if (!loaded) {
      loaded = true;
      if (isLog) {
        output.collect(new StreamRecord<>(Change.LOADED));
      } else {
        output.emitWatermark(mark);
      }
    }
    if (clock != null && mark.getTimestamp() > IntoQuery.BEFORE_ALL_TIMES) {
      long time =
          mark.getTimestamp() == Long.MAX_VALUE
              ? Long.MAX_VALUE
              : clock.follow(mark.getTimestamp());
      if (time > sentWatermark) {
        sentWatermark = time;
        output.emitWatermark(new Watermark(time));
      }
    }
  }
}
