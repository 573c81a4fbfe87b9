package dev.tenon.benchmarks.asof;

import dev.tenon.jobs.live.LiveOptions;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.rows.Rows;
import dev.tenon.operators.window.WindowStep;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.spec.Window;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;

/**
 * The contenders that pair each trade with its symbol's quotes in a window of 200 ms. Among 1,000
 * symbols that is one quote on average, so the pairs count the trades.
 */
public final class Pairs {
  static final int SYMBOLS = 1000;
  private static final int BEFORE_MILLIS = 99;
  private static final int AFTER_MILLIS = 100;

  private Pairs() {}

  /** Tenon's window. It takes the arguments of {@link TenonAsOf}. */
  public static final class OfTenon {
    private OfTenon() {}

    public static void main(String[] arguments) throws Exception {
      Contest contest = Contest.of(arguments);
      Tape.Tables tape =
          Tape.open(contest.environment(LiveOptions.tuning()), SYMBOLS, Duration.ofMillis(50));
      Window spec =
          Window.on("ts")
              .by("ric")
              .between(Duration.ofMillis(-BEFORE_MILLIS), Duration.ofMillis(AFTER_MILLIS))
              .how(JoinKind.INNER);
      LiveTable pairs =
          new WindowStep(List.of("trades", "quotes"), spec)
              .live(LiveStep.named("pairs"), tape.trades(), tape.quotes())
              .table();
      int width = pairs.schema().width();
      run(
          contest,
          pairs
              .changes()
              .filter(
                  change ->
                      change.kind() == Change.Kind.PUT
                          && contest.countPair(Rows.wrap(change.row(), width))));
    }
  }

  /** Flink SQL's interval join, set up as in {@link FlinkSqlAsOf}. */
  public static final class OfFlinkSql {
    private OfFlinkSql() {}

    public static void main(String[] arguments) throws Exception {
      Contest contest = Contest.of(arguments);
      StreamExecutionEnvironment env = contest.environment(new Configuration());
      StreamTableEnvironment sql = StreamTableEnvironment.create(env);
      Tape.Tables tape = Tape.open(env, SYMBOLS, Duration.ZERO);
      FlinkSqlAsOf.register(sql, tape.trades(), Schema.newBuilder());
      FlinkSqlAsOf.register(sql, tape.quotes(), Schema.newBuilder());
      Table pairs =
          sql.sqlQuery(
              """
              SELECT t.*, CAST(q.ts AS TIMESTAMP(3)) AS ts_right, bid, ask FROM trades t JOIN quotes q ON t.ric = q.ric
              AND q.ts BETWEEN t.ts - INTERVAL '0.%03d' SECOND AND t.ts + INTERVAL '0.%03d' SECOND
              """
                  .formatted(BEFORE_MILLIS, AFTER_MILLIS));
      DataStream<RowData> rows =
          sql.toDataStream(pairs, pairs.getResolvedSchema().toSourceRowDataType().toInternal());
      run(contest, rows.filter(contest::countPair));
    }
  }

  private static <T> void run(Contest contest, DataStream<T> counted) throws Exception {
    contest.measure(counted, pairsOfCheckedTrades());
    System.exit(0);
  }

  /** Counts them the slow way. */
  private static long pairsOfCheckedTrades() {
    long first = Ticks.openingTrades(SYMBOLS);
    long end = first + Contest.CHECKED;
    Map<Integer, List<Long>> trades = new HashMap<>();
    Ticks.readUpTo(
        end,
        SYMBOLS,
        (row, isTrade, time, symbol) -> {
          long id = row / Ticks.ROWS_PER_TRADE;
          if (isTrade && id >= first && id < end) {
            trades.computeIfAbsent(symbol, none -> new ArrayList<>()).add(time);
          }
        });
    LongAdder pairs = new LongAdder();
    Ticks.readUpTo(
        end + AFTER_MILLIS + Ticks.DISORDER_MILLIS,
        SYMBOLS,
        (row, isTrade, time, symbol) -> {
          for (long traded : isTrade ? List.<Long>of() : trades.getOrDefault(symbol, List.of())) {
            pairs.add(traded - BEFORE_MILLIS <= time && time <= traded + AFTER_MILLIS ? 1 : 0);
          }
        });
    return pairs.sum();
  }
}
