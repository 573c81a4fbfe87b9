package dev.tenon.operators.timeline;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.rows.RowView;
import dev.tenon.operators.series.PointReader;
import dev.tenon.operators.series.TimeJoin;
import dev.tenon.operators.timeline.store.Event;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.ColumnRef;
import dev.tenon.schemas.values.Comparison;
import dev.tenon.schemas.values.KeyEncoder;
import dev.tenon.schemas.values.TypeFamily;
import java.io.Serializable;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;

/**
 * How one input of an event-time operator is read.
 *
 * @param table the input's name, for its rejects
 */
public record TimedInput(
    String table, TableSchema schema, Event.Kind kind, PointReader time, KeyEncoder key)
    implements Serializable {

  /** For a time in one column. */
  public TimedInput(
      String table, TableSchema schema, Event.Kind kind, Comparison.Reader time, KeyEncoder key) {
    this(table, schema, kind, new PointReader.OfColumn(time), key);
  }

  /** One side of a join. Refuses a table whose event time is not the given column. */
  public static TimedInput of(
      String table, TimeJoin.Input side, Event.Kind kind, String eventTime) {
    requireEventTime(side.schema(), side.schema().position(eventTime, "join on"));
    return new TimedInput(table, side.schema(), kind, side.time(), side.key());
  }

  /** Refuses a changing table as the left of a join in time, such as "an as-of join". */
  public static void requireLog(TableSchema left, String join) {
    if (!left.key().isEmpty()) {
      throw new UserException(
              "the left of %s must be a log, but %s has a key".formatted(join, left.label()))
          .hint(
              "remove its key to join every record, or use join to keep a view of its current rows");
    }
  }

  /** Refuses a column that the table's watermarks do not speak of. */
  public static void requireEventTime(TableSchema table, int position) {
    Column column = table.column(position);
    if (TypeFamily.of(column) != TypeFamily.TIME) {
      throw new UserException(
          "on an endless input, %s must hold dates or timestamps"
              .formatted(new ColumnRef(table, position)));
    }
    if (!column.name().equals(table.time())) {
      throw new UserException(
              "%s is not the event time of %s, %s"
                  .formatted(
                      UserException.quote(column.name()),
                      table.label(),
                      table.time() == null
                          ? "which has none"
                          : "which is " + UserException.quote(table.time())))
          .hint(
              "give the source \"time: %s\", or in a Flink program a watermark or RowStream.withTime"
                  .formatted(column.name()));
    }
  }

  /** The changes as blocks. Rows that cannot be read go to the side output {@link Reject#TAG}. */
  public SingleOutputStreamOperator<EventBlock> pack(
      LiveStep step, String side, DataStream<Change> changes) {
    String role = "pack-" + side;
    return step.chain(
        role, changes, changes.transform(role, EventBlock.TYPE, new EventPacker(step, this)));
  }

  public Reject reject(String reason, Event row) {
    return reject(reason, row.row(new RowView(schema.width())), row.partition(), row.offset());
  }

  Reject reject(String reason, RowData row, int partition, long offset) {
    return Reject.of(reason, table, schema, row, partition, offset);
  }

  /** One of the input's watermarks as a bound on what {@link #time} reads. */
  long placed(long watermark) {
    ZoneId zone = time.zone();
    if (zone == null || isEndless(watermark)) {
      return watermark;
    }
    LocalDateTime local = TimestampData.fromEpochMillis(watermark).toLocalDateTime();
    ZoneOffset offset = zone.getRules().getOffset(local);
    ZoneOffsetTransition change = zone.getRules().getTransition(local);
    if (change != null && change.isGap()) {
      offset = change.getOffsetAfter();
    }
    return watermark - 1000L * offset.getTotalSeconds();
  }

  /** The reverse of {@link #placed}. */
  long onOwnClock(long watermark) {
    ZoneId zone = time.zone();
    if (isEndless(watermark)) {
      return watermark;
    }
    return time.ofTimeColumn(
        zone == null
            ? watermark
            : Times.onClockOf(zone, TimestampData.fromEpochMillis(watermark)).getMillisecond());
  }

  private static boolean isEndless(long watermark) {
    return watermark == Long.MAX_VALUE || watermark < Long.MIN_VALUE / 2;
  }
}
