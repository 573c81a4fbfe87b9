package dev.tenon.operators.asof;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.series.PointReader;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.AsOf;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.OperatorMetricGroup;
import org.apache.flink.table.api.dataview.MapView;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.ProcessTableFunction;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * The as-of join as a function of streaming Flink SQL.
 *
 * <pre>{@code
 * CREATE FUNCTION as_of AS 'dev.tenon.operators.asof.AsOfFunction';
 * SELECT * FROM as_of(
 *   l => TABLE trades PARTITION BY ric, r => TABLE quotes PARTITION BY ric,
 *   on_time => DESCRIPTOR(ts));
 * }</pre>
 *
 * <p>For each key, rows wait in maps by millisecond, and a timer takes each millisecond in turn.
 * Left rows that look ahead then move to a third map until the next right row or their deadline.
 *
 * <p>A function has no place for a reject, so a late row fails the job. Flink drops such a row
 * before the function sees it, which shows only in the operator's count of its input.
 */
public final class AsOfFunction extends ProcessTableFunction<Row> implements SpecializedFunction {
  private static final long serialVersionUID = 1L;

  /**
   * Where the carried rows are in the map of right rows, and the last row taken in that of left
   * rows. No row has this time.
   */
  private static final long CARRIED = Long.MIN_VALUE;

  private record Timed(TimestampData time, Row row) {}

  private final AsOf options;
  private final @Nullable AsOfCall call;
  private transient AsOfRules<Timed> rules;
  private transient Counter rowsIn;
  private transient long rowsSeen;

  /** A backward left join, which is what CREATE FUNCTION gives. */
  public AsOfFunction() {
    this(AsOf.on("on_time"));
  }

  /**
   * A join with the direction, tolerance, exact matches, kind and suffix of a specification; the
   * columns come from each call. Flink allows no scalar arguments beside two tables.
   */
  public AsOfFunction(AsOf options) {
    this(AsOfCall.bind(options).spec(), null);
  }

  @SuppressWarnings("NullAway.Init")
  private AsOfFunction(AsOf options, @Nullable AsOfCall call) {
    this.options = options;
    this.call = call;
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory factory) {
    return AsOfCall.inference(options);
  }

  @Override
  public UserDefinedFunction specialize(SpecializedContext context) {
    return new AsOfFunction(options, AsOfCall.of(context.getCallContext(), options));
  }

  @Override
  public void open(FunctionContext context) {
    rowsIn =
        ((OperatorMetricGroup) context.getMetricGroup())
            .getIOMetricGroup()
            .getNumRecordsInCounter();
    rules =
        new AsOfRules<>(
            call().join(),
            new AsOfRules.RowFacts<>() {
              @Override
              public Object point(Timed row) {
                return row.time();
              }

              @Override
              public boolean haveSameTime(Timed one, Timed other) {
                return one.time().equals(other.time());
              }

              @Override
              public Object read(PointReader column, Timed right) {
                throw new IllegalStateException("the function has no option that reads a column");
              }
            });
  }

  /** Flink counts a row after the function has had it. */
  private void requireNoneDropped() {
    if (rowsIn.getCount() > rowsSeen) {
      throw late();
    }
  }

  /** After a restore the watermark starts again, and Flink lets late rows through. */
  private static void requireInTime(
      Context context, long time, MapView<Long, Row[]> lefts, MapView<Long, Row[]> rights)
      throws Exception {
    for (String side : List.of(AsOfCall.LEFT, AsOfCall.RIGHT)) {
      Row[] taken = (side.equals(AsOfCall.LEFT) ? lefts : rights).get(CARRIED);
      Timed last =
          timed(taken == null ? null : taken[0], context.tableSemanticsFor(side).timeColumn());
      if (last != null && time <= last.time().getMillisecond()) {
        throw late();
      }
    }
  }

  private static UserException late() {
    return new UserException("the as-of function cannot use a row that is behind the watermark")
        .hint(
            "delay the tables' watermarks, or call Tenon.asOf on RowStreams and read its rejects()");
  }

  /** Takes a row of one side. */
  public void eval(
      Context context,
      MapView<Long, Row[]> lefts,
      MapView<Long, Row[]> rights,
      MapView<Long, Row[]> waiting,
      @Nullable Row left,
      @Nullable Row right)
      throws Exception {
    requireNoneDropped();
    if (rowsSeen++ == 0) {
      // Flink never closes the function, so this is the call that follows the last row.
      context.timeContext(Long.class).registerOnTime(Long.MAX_VALUE);
    }
    Row row = left != null ? left : requireNonNull(right);
    if (Arrays.stream(left != null ? call().leftKey() : call().rightKey())
        .anyMatch(key -> row.getField(key) == null)) {
      if (left != null) {
        send(left, null);
      }
      return;
    }
    TimeContext<Long> time = context.timeContext(Long.class);
    requireInTime(context, time.time(), lefts, rights);
    MapView<Long, Row[]> side = left != null ? lefts : rights;
    Row[] earlier = Objects.requireNonNullElse(side.get(time.time()), new Row[0]);
    Row[] rows = Arrays.copyOf(earlier, earlier.length + 1);
    rows[earlier.length] = Row.copy(row);
    side.put(time.time(), rows);
    time.registerOnTime(time.time());
    if (left != null) {
      // Flink ignores a timer that is set behind the watermark, as this one could be if it were set
      // later.
      time.registerOnTime(time.time() + call().join().lookAhead().toMillis());
    }
  }

  /**
   * Takes one millisecond: its right rows, its left rows, then the left rows whose deadline it is.
   */
  public void onTimer(
      OnTimerContext context,
      MapView<Long, Row[]> lefts,
      MapView<Long, Row[]> rights,
      MapView<Long, Row[]> waiting)
      throws Exception {
    requireNoneDropped();
    long now = context.timeContext(Long.class).time();
    if (now == Long.MAX_VALUE) {
      return;
    }
    AsOfRules.Carry<Timed> carry = passRights(context, now, rights, waiting);
    Row[] due = take(lefts, now);
    if (due.length > 0) {
      lefts.put(CARRIED, new Row[] {due[0]});
      Timed first = new Timed(TimestampData.fromEpochMillis(now), due[0]);
      if (rules.looksAhead(first, rules.behind(carry, first))) {
        waiting.put(now, due);
      } else {
        answer(now, due, carry, null);
      }
    }
    if (!call().join().isBackward()) {
      long since = now - call().join().lookAhead().toMillis();
      answer(since, take(waiting, since), carry, null);
    }
  }

  private AsOfRules.Carry<Timed> passRights(
      Context context, long now, MapView<Long, Row[]> rights, MapView<Long, Row[]> waiting)
      throws Exception {
    int timeColumn = context.tableSemanticsFor(AsOfCall.RIGHT).timeColumn();
    Row[] carried = Objects.requireNonNullElse(rights.get(CARRIED), new Row[2]);
    AsOfRules.Carry<Timed> carry = new AsOfRules.Carry<>();
    carry.set(timed(carried[0], timeColumn), timed(carried[1], timeColumn));
    Row[] due = take(rights, now);
    if (due.length == 0) {
      return carry;
    }
    TimestampData at = TimestampData.fromEpochMillis(now);
    if (!call().join().isBackward()) {
      for (Map.Entry<Long, Row[]> entry : waiting.entries()) {
        answer(entry.getKey(), entry.getValue(), carry, new Timed(at, due[0]));
      }
      waiting.clear();
    }
    for (Row right : due) {
      rules.pass(carry, new Timed(at, right));
    }
    rights.put(
        CARRIED,
        Stream.of(carry.newest(), carry.earlier())
            .map(kept -> kept == null ? null : kept.row())
            .toArray(Row[]::new));
    return carry;
  }

  private void answer(long time, Row[] lefts, AsOfRules.Carry<Timed> carry, @Nullable Timed ahead) {
    for (Row row : lefts) {
      Timed left = new Timed(TimestampData.fromEpochMillis(time), row);
      Timed match = rules.match(left, rules.behind(carry, left), ahead);
      send(row, match == null ? null : match.row());
    }
  }

  private void send(Row left, @Nullable Row right) {
    if (right != null || call().join().spec().how().keepsUnmatchedLeft()) {
      collect(call().joined(left, right));
    }
  }

  private static Row[] take(MapView<Long, Row[]> rows, long time) throws Exception {
    Row[] taken = rows.get(time);
    if (taken == null) {
      return new Row[0];
    }
    rows.remove(time);
    return taken;
  }

  private static @Nullable Timed timed(@Nullable Row row, int timeColumn) {
    if (row == null) {
      return null;
    }
    Object time = row.getField(timeColumn);
    return new Timed(
        time instanceof Instant instant
            ? TimestampData.fromInstant(instant)
            : TimestampData.fromLocalDateTime((LocalDateTime) time),
        row);
  }

  private AsOfCall call() {
    return requireNonNull(call, "the function was not specialized");
  }
}
