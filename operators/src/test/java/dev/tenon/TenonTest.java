package dev.tenon;

import static org.apache.flink.table.api.Expressions.$;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.operators.SharedCluster;
import dev.tenon.operators.asof.AsOfFunction;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.Concat;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.Group;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.spec.Merge;
import dev.tenon.schemas.spec.Resample;
import dev.tenon.schemas.spec.Window;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TenonTest {
  public record Trade(Instant ts, String ric, int size) {}

  public record Quote(Instant ts, String ric, double bid) {}

  private StreamExecutionEnvironment env;
  private StreamTableEnvironment tables;

  @ParameterizedTest
  @EnumSource(names = {"BATCH", "STREAMING"})
  void anAsOfJoinOfStreamsKeepsNanoseconds(RuntimeExecutionMode mode) throws Exception {
    start(mode);
    Instant ts = Instant.parse("2024-01-02T09:00:00.000000500Z");
    RowStream trades =
        RowStream.of("trades", env.fromData(new Trade(ts, "A", 1), new Trade(ts, "B", 2)))
            .withTime("ts");
    RowStream quotes =
        RowStream.of(
                "quotes",
                env.fromData(
                    new Quote(ts.plusNanos(1), "A", 3),
                    new Quote(ts, "A", 1),
                    new Quote(ts, "A", 2)))
            .withTime("ts");
    RowStream priced = Tenon.asOf(trades, quotes, AsOf.on("ts").by("ric"));
    RowStream twice =
        Tenon.asOf(
            priced,
            quotes,
            AsOf.on("ts")
                .by("ric")
                .forward()
                .withoutExactMatches()
                .tolerance(Duration.ofSeconds(1)));
    assertThat(twice.toDataStream().executeAndCollect(10))
        .extracting(
            row ->
                row.getField("ts")
                    + " "
                    + row.getField("ric")
                    + " "
                    + row.getField("bid")
                    + " "
                    + row.getField("bid_right"))
        .containsExactlyInAnyOrder(ts + " A 2.0 3.0", ts + " B null null");
    assertThat(twice.toTable(tables()).getResolvedSchema().getColumnNames()).contains("rowtime");
  }

  @ParameterizedTest
  @EnumSource(names = {"BATCH", "STREAMING"})
  void sqlCanWindowTheResultOfAnAsOfJoin(RuntimeExecutionMode mode) throws Exception {
    start(mode);
    Table trades = timed("size", "1,A,10", "4,A,20", "12,A,40", "13,B,80");
    Table quotes = timed("bid", "0,A,1", "3,A,2", "12,A,3");
    tables().createTemporaryView("priced", Tenon.asOf(trades, quotes, AsOf.on("ts").by("ric")));
    assertThat(
            rows(
                tables()
                    .sqlQuery(
                        "SELECT SUM(size * bid) FROM TUMBLE(TABLE priced, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY window_start, window_end")))
        .containsExactlyInAnyOrder("[50]", "[120]");
  }

  @ParameterizedTest
  @EnumSource(names = {"BATCH", "STREAMING"})
  void tablesThatEndAreJoinedMergedAndConcatenated(RuntimeExecutionMode mode) throws Exception {
    start(mode);
    Table a = tables().sqlQuery("SELECT * FROM (VALUES (1, 10), (2, 20)) AS t(id, x)");
    Table b =
        tables()
            .sqlQuery(
                "SELECT * FROM (VALUES (CAST(2 AS BIGINT), 20, TRUE), (3, 30, FALSE)) AS t(id, x, y)");
    assertThat(rows(Tenon.join(a, b, EquiJoin.on("id").how(JoinKind.LEFT))))
        .containsExactlyInAnyOrder("[1, 10, null, null]", "[2, 20, 20, true]");
    Table merged = Tenon.mergeTables(List.of(a, b), Merge.on("id"));
    assertThat(merged.getResolvedSchema().getColumnNames())
        .containsExactly("id", "x_1", "x_2", "y");
    assertThat(rows(merged))
        .containsExactlyInAnyOrder(
            "[1, 10, null, null]", "[2, 20, 20, true]", "[3, null, 30, false]");
    assertThat(rows(Tenon.concatTables(List.of(a, b), Concat.inner().withoutDuplicates())))
        .containsExactlyInAnyOrder("[1, 10]", "[2, 20]", "[3, 30]");
  }

  @ParameterizedTest
  @EnumSource(names = {"BATCH", "STREAMING"})
  void rowsAreResampledAndGrouped(RuntimeExecutionMode mode) throws Exception {
    start(mode);
    Resample bars = Resample.on("ts", "10s").by("ric").aggregate("last", "last(size)");
    assertThat(
            rows(
                Tenon.resample(timed("size", "1,A,10", "4,A,20", "12,A,40"), bars)
                    .dropColumns($("ts"))))
        .containsExactlyInAnyOrder("[A, 20]", "[A, 40]");
    RowStream orders =
        RowStream.of("orders", changes("id", "ric", "+1,A", "+2,A", "+3,B", "+2,B"), "id");
    Group counts =
        Group.by("ric")
            .aggregate("n", "count(*)")
            .aggregate("top", "max(id)")
            .conflate(Duration.ofHours(1));
    assertThat(rows(Tenon.group(orders, counts).toTable(tables())))
        .containsExactlyInAnyOrder("[A, 1, 1]", "[B, 2, 3]");
  }

  @Test
  void concatenatedStreamsKeepTheirEventTimeToTheEnd() throws Exception {
    start(RuntimeExecutionMode.STREAMING);
    tables()
        .createTemporaryView(
            "both_days",
            Tenon.concatTables(
                List.of(timed("size", "1,A,10", "12,A,40"), timed("size", "4,B,20")),
                Concat.outer()));
    assertThat(
            rows(
                tables()
                    .sqlQuery(
                        "SELECT SUM(size) FROM TUMBLE(TABLE both_days, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY window_start, window_end")))
        .containsExactlyInAnyOrder("[30]", "[40]");
  }

  @Test
  void aViewIsATableWithItsKeyThatSqlCanAggregate() throws Exception {
    start(RuntimeExecutionMode.STREAMING);
    Table orders = keyed(changes("id", "ric", "+1,A", "+2,A", "+3,B", "+2,B", "-3,B"), "id");
    Table prices = keyed(changes("ric", "px", "+A,a1", "+B,b1", "+A,a2"), "ric");
    Table view = Tenon.view(orders, prices, EquiJoin.on("ric").how(JoinKind.LEFT));
    assertThat(view.getResolvedSchema().getPrimaryKey().orElseThrow().getColumns())
        .containsExactly("id");
    tables().createTemporaryView("v", view);
    assertThat(rows(tables().sqlQuery("SELECT px, COUNT(*), MIN(id) FROM v GROUP BY px")))
        .containsExactlyInAnyOrder("[a2, 1, 1]", "[b1, 1, 2]");
  }

  @Test
  void aViewOrJoinInBatchModeJoinsTheLastRowOfEachKey() throws Exception {
    start(RuntimeExecutionMode.BATCH);
    RowStream orders = RowStream.of("orders", changes("id", "ric", "+1,B", "+1,A"), "id");
    RowStream prices = RowStream.of("prices", changes("ric", "px", "+A,a1", "+A,a2"), "ric");
    assertThat(Tenon.view(orders, prices, EquiJoin.on("ric")).toDataStream().executeAndCollect(10))
        .containsExactly(Row.of("1", "A", "a2"));
    assertThat(Tenon.join(orders, prices, EquiJoin.on("ric")).toDataStream().executeAndCollect(10))
        .containsExactly(Row.of("1", "A", "a2"));
  }

  @Test
  void changingTablesAreMergedAsAView() throws Exception {
    start(RuntimeExecutionMode.STREAMING);
    List<RowStream> inputs =
        List.of(
            RowStream.of("a", changes("k", "v", "+1,a", "+2,a", "-2,a"), "k"),
            RowStream.of("b", changes("v", "k", "+b,1", "+B,1"), "k"),
            RowStream.of("c", changes("k", "w", "+3,c"), "k"));
    Table merged = Tenon.merge(inputs, Merge.on("k")).toTable(tables());
    assertThat(merged.getResolvedSchema().getColumnNames()).containsExactly("k", "v_a", "v_b", "w");
    assertThat(merged.getResolvedSchema().getPrimaryKey()).isPresent();
    assertThat(rows(merged)).containsExactlyInAnyOrder("[1, a, B, null]", "[3, null, null, c]");
  }

  @Test
  void aLogIsJoinedToTheCurrentRowsOfATableThatEnds() throws Exception {
    start(RuntimeExecutionMode.STREAMING);
    RowStream log =
        Tenon.concat(
            List.of(
                RowStream.of("x", changes("id", "ric", "+1,A")),
                RowStream.of("y", changes("ric", "id", "+B,2"))),
            Concat.outer().sourceColumn("from"));
    RowStream prices =
        RowStream.of("prices", changes("ric", "px", "+A,a1", "+A,a2", "+B,b1", "-B,b1"), "ric");
    assertThat(
            Tenon.join(log, prices, EquiJoin.on("ric").how(JoinKind.LEFT))
                .toDataStream()
                .executeAndCollect(10))
        .containsExactlyInAnyOrder(Row.of("1", "A", "x", "a2"), Row.of("2", "B", "y", null));
  }

  @Test
  void theSqlFunctionFollowsTheSameRulesAsTheOperator() throws Exception {
    start(RuntimeExecutionMode.STREAMING);
    Random random = new Random(1);
    Supplier<String[]> rows =
        () ->
            IntStream.range(0, 60)
                .mapToObj(
                    i ->
                        random.nextInt(40)
                            + ","
                            + List.of("A", "B", "").get(random.nextInt(3))
                            + ","
                            + i)
                .toArray(String[]::new);
    Table trades = timed("size", rows.get());
    Table quotes = timed("bid", rows.get());
    tables().createTemporaryView("trades", trades);
    tables().createTemporaryView("quotes", quotes);
    AsOf backward = AsOf.on("ts").by("ric").matchedTime("ts_right");
    AsOf forward = backward.forward().tolerance(Duration.ofSeconds(2)).how(JoinKind.INNER);
    AsOf nearest = backward.nearest().tolerance(Duration.ofSeconds(3)).withoutExactMatches();
    tables()
        .executeSql(
            "CREATE TEMPORARY FUNCTION as_of_BACKWARD AS 'dev.tenon.operators.asof.AsOfFunction'");
    tables().createTemporarySystemFunction("as_of_FORWARD", new AsOfFunction(forward));
    tables().createTemporarySystemFunction("as_of_NEAREST", new AsOfFunction(nearest));
    for (AsOf spec : List.of(backward, forward, nearest)) {
      String columns = "SELECT size, bid, ts_right FROM ";
      String call =
          "as_of_%s(l => TABLE trades PARTITION BY ric, r => TABLE quotes PARTITION BY ric, on_time => DESCRIPTOR(ts))"
              .formatted(spec.direction());
      assertThat(rows(tables().sqlQuery(columns + call)))
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(
              rows(tables().sqlQuery(columns + Tenon.asOf(trades, quotes, spec))));
    }
    assertThatThrownBy(() -> new AsOfFunction(backward.forward()))
        .hasMessageContaining("needs a tolerance");
  }

  @Test
  void aLateRowFailsAJoinOfTablesAndIsARejectOfStreams() throws Exception {
    start(RuntimeExecutionMode.STREAMING);
    env.setParallelism(1);
    RowStream trades =
        RowStream.of(
                "trades",
                env.fromData(
                        new Trade(Instant.ofEpochSecond(1), "A", 1),
                        new Trade(Instant.ofEpochSecond(100), "A", 2),
                        new Trade(Instant.ofEpochSecond(2), "A", 4))
                    .assignTimestampsAndWatermarks(afterEachRow()))
            .withTime("ts");
    Table table = trades.toTable(tables());
    Duration second = Duration.ofSeconds(1);

    assertThat(
            Tenon.asOf(trades, trades, AsOf.on("ts").forward().tolerance(second))
                .rejects()
                .orElseThrow()
                .executeAndCollect(10))
        .isNotEmpty();
    assertThatThrownBy(
            () -> rows(Tenon.asOf(table, table, AsOf.on("rowtime").forward().tolerance(second))))
        .hasStackTraceContaining("read the result's rejects()");
    tables().createTemporaryView("trades", table);
    tables().createTemporarySystemFunction("as_of", new AsOfFunction());
    String call =
        "SELECT * FROM as_of(l => TABLE trades PARTITION BY ric, r => TABLE trades PARTITION BY ric, on_time => DESCRIPTOR(rowtime))";
    assertThatThrownBy(() -> rows(tables().sqlQuery(call)))
        .hasStackTraceContaining("behind the watermark");
  }

  @ParameterizedTest
  @EnumSource(names = {"BATCH", "STREAMING"})
  void horizonsSeveralTablesAndWindowsGiveTheSameRowsInBothModes(RuntimeExecutionMode mode)
      throws Exception {
    start(mode);
    RowStream trades = RowStream.of("trades", timed("size", "5,A,100", "9,B,200"));
    RowStream quotes = RowStream.of("quotes", timed("n", "4,A,1", "7,A,2"));
    RowStream news = RowStream.of("news", timed("n", "8,B,3"));
    AsOf last = AsOf.on("ts").by("ric");
    RowStream marked =
        Tenon.asOf(
            trades,
            List.of(
                new Tenon.Right(quotes, last.horizons(Duration.ofSeconds(2))),
                new Tenon.Right(news, last)));
    Window around =
        Window.on("ts").by("ric").between(Duration.ofSeconds(-1), Duration.ofSeconds(2));
    tables()
        .createTemporaryView(
            "summed",
            Tenon.window(marked, quotes, around.aggregate("total", "sum(n)")).toTable(tables()));

    assertThat(rows(tables().sqlQuery("SELECT size, n_quotes_2s, n_news, total FROM summed")))
        .containsExactlyInAnyOrder("[100, 2, null, 3]", "[200, null, 3, null]");
  }

  @Test
  void whatCannotWorkIsRefusedAtOnce() {
    start(RuntimeExecutionMode.STREAMING);
    env.enableCheckpointing(1000);
    RowStream log = RowStream.of("log", changes("k", "v", "+1,a"));
    assertThatThrownBy(() -> Tenon.join(log, log, EquiJoin.on("k")))
        .hasMessageContaining("endless log");
    assertThatThrownBy(() -> Tenon.view(log, log, EquiJoin.on("k")))
        .hasMessageContaining("log has no key");
    assertThatThrownBy(() -> Tenon.merge(List.of(log, log), Merge.on("k", "v")))
        .hasMessageContaining("not its key");
    assertThatThrownBy(() -> log.withTime("v"))
        .hasMessageContaining("must hold dates or timestamps");
    assertThatThrownBy(() -> RowStream.of("words", env.fromData("a")))
        .hasMessageContaining("cannot read words as columns");
  }

  private static WatermarkStrategy<Trade> afterEachRow() {
    return context ->
        new WatermarkGenerator<>() {
          @Override
          public void onEvent(Trade trade, long timestamp, WatermarkOutput output) {
            output.emitWatermark(
                new org.apache.flink.api.common.eventtime.Watermark(trade.ts().toEpochMilli()));
          }

          @Override
          public void onPeriodicEmit(WatermarkOutput output) {}
        };
  }

  private void start(RuntimeExecutionMode mode) {
    env =
        SharedCluster.environment(2, new Configuration().set(ExecutionOptions.RUNTIME_MODE, mode));
  }

  private StreamTableEnvironment tables() {
    if (tables == null) {
      tables = StreamTableEnvironment.create(env);
    }
    return tables;
  }

  /** Rows of a second, a key and a number. */
  private Table timed(String number, String... rows) {
    List<Row> data =
        Stream.of(rows)
            .map(row -> row.split(",", -1))
            .map(
                row ->
                    Row.of(
                        LocalDateTime.of(2024, 1, 2, 9, 0, Integer.parseInt(row[0])),
                        row[1].isEmpty() ? null : row[1],
                        Integer.valueOf(row[2])))
            .toList();
    return tables()
        .fromDataStream(
            env.fromData(
                data,
                Types.ROW_NAMED(
                    new String[] {"ts", "ric", number},
                    Types.LOCAL_DATE_TIME,
                    Types.STRING,
                    Types.INT)),
            Schema.newBuilder()
                .column("ts", "TIMESTAMP(3)")
                .column("ric", "STRING")
                .column(number, "INT")
                .watermark("ts", "ts - INTERVAL '1' MINUTE")
                .build());
  }

  /** Rows of two strings; a leading plus puts the row and a minus deletes it. */
  private DataStream<Row> changes(String first, String second, String... rows) {
    return env.fromData(
        Stream.of(rows)
            .map(
                row ->
                    Row.ofKind(
                        row.startsWith("+") ? RowKind.INSERT : RowKind.DELETE,
                        (Object[]) row.substring(1).split(",", -1)))
            .toList(),
        Types.ROW_NAMED(new String[] {first, second}, Types.STRING, Types.STRING));
  }

  private Table keyed(DataStream<Row> changes, String key) {
    return tables()
        .fromChangelogStream(
            changes, Schema.newBuilder().primaryKey(key).build(), ChangelogMode.upsert());
  }

  /** The rows that are left when all changes are applied. */
  private static List<String> rows(Table table) throws Exception {
    List<String> rows = new ArrayList<>();
    try (CloseableIterator<Row> changes = table.execute().collect()) {
      changes.forEachRemaining(
          row -> {
            String values = row.toString().substring(2);
            if (row.getKind() == RowKind.INSERT || row.getKind() == RowKind.UPDATE_AFTER) {
              rows.add(values);
            } else {
              assertThat(rows.remove(values)).as("%s retracts a row that was sent", row).isTrue();
            }
          });
    }
    return rows;
  }
}
