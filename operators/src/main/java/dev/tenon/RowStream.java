package dev.tenon;

import dev.tenon.operators.bridge.ChangeToRow;
import dev.tenon.operators.bridge.StreamOrigin;
import dev.tenon.operators.bridge.TableConversions;
import dev.tenon.operators.flink.ApiInternals;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.timeline.TimedInput;
import dev.tenon.schemas.TableSchema;
import java.util.List;
import java.util.Optional;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * Rows with named columns, as an input or a result of {@link Tenon}. With a key they are a changing
 * table, and without one a log. A result can be the input of the next operation as it is.
 *
 * <pre>{@code
 * RowStream trades = RowStream.of("trades", tradeStream).withTime("ts");
 * RowStream prices = RowStream.of("prices", priceStream, "ric");
 * DataStream<Row> valued = Tenon.join(trades, prices, EquiJoin.on("ric")).toDataStream();
 * }</pre>
 */
public final class RowStream {
  private final TableSchema schema;
  private final StreamOrigin origin;
  private final @Nullable DataStream<Reject> rejects;

  RowStream(TableSchema schema, StreamOrigin origin, @Nullable DataStream<Reject> rejects) {
    this.schema = schema;
    this.origin = origin;
    this.rejects = rejects;
  }

  /**
   * Wraps a stream of rows, POJOs, records or tuples.
   *
   * @param name what messages and metrics call it; the uids of operators are made from it
   * @param key the columns that identify a row, which must not be null. Each element then replaces
   *     its key's row, or removes it if it is a {@link Row} of kind DELETE or UPDATE_BEFORE
   */
  public static RowStream of(String name, DataStream<?> stream, String... key) {
    return of(StreamOrigin.External.of(name, stream, List.of(key)));
  }

  /**
   * Wraps a table of a {@link StreamTableEnvironment}, with its event time if it has one.
   *
   * @param key the columns that identify a row; if none are given, the table's primary key
   */
  public static RowStream of(String name, Table table, String... key) {
    return of(StreamOrigin.External.of(name, table, List.of(key)));
  }

  private static RowStream of(StreamOrigin.External rows) {
    return new RowStream(rows.schema(), rows, null);
  }

  /**
   * Names the column that the stream's watermarks speak of. A watermark counts milliseconds since
   * 1970, and for a column without a zone takes it to be in UTC.
   */
  public RowStream withTime(String column) {
    TableSchema timed = schema.withTime(column);
    TimedInput.requireEventTime(timed, timed.position(column, "take the time from"));
    return new RowStream(timed, origin, rejects);
  }

  public String name() {
    return schema.label();
  }

  /** The columns, with the key and the event time if there are any. */
  public TableSchema schema() {
    return schema;
  }

  /**
   * The rows, with their event times as timestamps. A changing table's are upserts: of kind
   * UPDATE_AFTER, or DELETE with only the key set.
   */
  public DataStream<Row> toDataStream() {
    LiveStep step = Operation.newStep(origin.stream(), name() + "-out");
    return ChangeToRow.of(
        step, live(step), isChanging() ? ChangeToRow.Form.UPSERTS : ChangeToRow.Form.INSERTS);
  }

  /**
   * The rows as a table that SQL can query, with their event time and, if it cannot be null, their
   * key.
   */
  public Table toTable(StreamTableEnvironment tables) {
    LiveStep step = Operation.newStep(origin.stream(), name() + "-table");
    DataStream<Row> rows =
        ChangeToRow.of(
            step,
            live(step),
            isChanging() ? ChangeToRow.Form.RETRACTIONS : ChangeToRow.Form.INSERTS);
    return TableConversions.fromStream(
        tables, rows, schema, isChanging() ? ChangelogMode.all() : ChangelogMode.insertOnly());
  }

  /** The rows that the operation which made this result had to set aside, if it can do so. */
  public Optional<DataStream<Reject>> rejects() {
    return Optional.ofNullable(rejects);
  }

  /** The rows as a table beside another, for a caller who has no way to ask for the rejects. */
  Table toWholeTable(Table beside) {
    RowStream rows = this;
    if (rejects != null) {
      LiveStep step = Operation.newStep(origin.stream(), name() + "-whole");
      rows =
          new RowStream(
              schema,
              new StreamOrigin.Live(FailOnReject.guard(step, live(step).changes(), rejects)),
              null);
    }
    return rows.toTable(ApiInternals.environmentOf(beside));
  }

  StreamOrigin origin() {
    return origin;
  }

  /** Whether a row can be replaced or removed. */
  boolean isChanging() {
    return !schema.key().isEmpty()
        && !(origin instanceof StreamOrigin.Batch)
        && !Operation.isBatch(this);
  }

  LiveTable live(LiveStep step) {
    return new LiveTable(name(), schema, origin.changes(step, schema));
  }
}
