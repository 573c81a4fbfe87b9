package dev.tenon.operators.bridge;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.live.SignalOperator;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import java.time.Instant;
import java.util.Arrays;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * Hands a live table to Flink SQL. A row that lacks its key or event time is a reject, since the
 * planner's code takes both for granted.
 *
 * <p>Once the table is loaded it has a watermark, before all times if it has no other. A query with
 * a key, which a view may be waiting for, gets none sooner. When a log falls idle, its time moves
 * to its newest row, so that the last rows do not wait for more to come.
 */
public final class IntoQuery extends SignalOperator<Row>
    implements OneInputStreamOperator<Change, Row> {
  private static final long serialVersionUID = 1L;
  static final long BEFORE_ALL_TIMES = Instant.parse("0000-01-01T00:00:00Z").toEpochMilli();

  /** What is made of the rows. */
  public enum Result {
    LOG,
    TIMED_LOG,
    CHANGING
  }

  private final LiveStep step;
  private final String table;
  private final RowConverter rows;
  private final int[] required;
  private final boolean hasEventTime;
  private final int timeColumn;
  private final boolean timeAwaitsLoad;
  private final TableSchema schema;
  private boolean loaded;
  private long watermark = Long.MIN_VALUE;
  private long newest = Long.MIN_VALUE;
  private long sentWatermark = Long.MIN_VALUE;
  private boolean idle;

  public IntoQuery(LiveStep step, LiveTable input, Result result) {
    OptionalInt time = eventTime(input.schema());
    this.step = step;
    this.table = input.name();
    this.rows = new RowConverter(input.schema());
    this.required =
        IntStream.concat(time.stream(), Arrays.stream(input.schema().keyPositions())).toArray();
    this.hasEventTime = time.isPresent();
    String column = input.schema().time();
    boolean passesTime = hasEventTime || (result == Result.TIMED_LOG && !input.isChanging());
    this.timeColumn =
        passesTime && column != null ? input.schema().position(column, "take the time from") : -1;
    this.timeAwaitsLoad = result == Result.CHANGING;
    this.schema = input.schema();
  }

  /** The position of a log's time, if it is coarse enough for Flink SQL to take as event time. */
  private static OptionalInt eventTime(TableSchema table) {
    if (table.time() == null || !table.key().isEmpty()) {
      return OptionalInt.empty();
    }
    int position = table.position(table.time(), "take the time from");
    LogicalType type = table.column(position).type();
    return type.is(LogicalTypeFamily.TIMESTAMP) && LogicalTypeChecks.getPrecision(type) <= 3
        ? OptionalInt.of(position)
        : OptionalInt.empty();
  }

  public SingleOutputStreamOperator<Row> attach(LiveTable input) {
    return step.chain(
        table + " to sql",
        input.changes(),
        input.changes().transform("", ExternalTypeInfo.<Row>of(rowType()), this));
  }

  /** The rows that this operator sends, as a table. */
  public static Table table(StreamTableEnvironment sql, TableSchema input, DataStream<Row> rows) {
    Schema.Builder schema = TableConversions.declare(input);
    eventTime(input)
        .ifPresent(time -> schema.watermark(input.column(time).name(), "SOURCE_WATERMARK()"));
    return sql.fromChangelogStream(
        rows,
        schema.build(),
        input.key().isEmpty() ? ChangelogMode.insertOnly() : ChangelogMode.upsert());
  }

  public DataType rowType() {
    return TypeConversions.fromLogicalToDataType(RowConverter.type(schema));
  }

  @Override
  public void open() {
    rows.open(getUserCodeClassloader());
  }

  @Override
  public void processElement(StreamRecord<Change> record) {
    Change change = record.getValue();
    if (change.kind() == Change.Kind.LOADED) {
      loaded = true;
      sendTime();
    } else if (step.takes(change)) {
      Row row;
      try {
        row = convert(change);
      } catch (UserException e) {
        if (change.kind() == Change.Kind.PUT) {
          output.collect(
              Reject.TAG, new StreamRecord<>(Reject.of(e.getMessage(), table, schema, change)));
        }
        return;
      }
      output.collect(new StreamRecord<>(row));
    }
  }

  private Row convert(Change change) {

    GenericRowData typed = rows.typed(change.row());
    for (int column : required) {
      if (typed.isNullAt(column)) {
        throw new UserException(
            "%s is null, and the query %s takes no row without its %s"
                .formatted(
                    UserException.quote(schema.column(column).name()),
                    step.name(),
                    hasEventTime ? "time" : "whole key"));
      }
    }
    if (timeColumn >= 0 && !typed.isNullAt(timeColumn)) {
      LogicalType type = schema.column(timeColumn).type();
      newest = Math.max(newest, Times.timestamp(typed.getField(timeColumn), type).getMillisecond());
    }
    return rows.toRow(
        typed,
        change.kind() == Change.Kind.DELETE
            ? RowKind.DELETE
            : schema.key().isEmpty() ? RowKind.INSERT : RowKind.UPDATE_AFTER);
  }

  /** A file that has ended must not close every window while the topics are idle. */
  @Override
  public void processWatermark(Watermark mark) {
    if (mark.getTimestamp() == Long.MAX_VALUE) {
      idle = true;
    } else if (timeColumn >= 0) {
      watermark = Math.max(watermark, mark.getTimestamp());
    }
    sendTime();
  }

  @Override
  protected void onIdleness(int unused, boolean isIdle) {
    idle = isIdle;
    watermark = idle ? Math.max(watermark, newest) : watermark;
    sendTime();
  }

  private void sendTime() {
    if (!loaded && timeAwaitsLoad) {
      return;
    }
    long time = loaded ? Math.max(watermark, BEFORE_ALL_TIMES) : watermark;
    if (time > sentWatermark) {
      sendIdleness(false);
      sentWatermark = time;
      output.emitWatermark(new Watermark(time));
    }
    sendIdleness(timeColumn >= 0 ? idle : loaded);
  }
}
