package example;

import dev.tenon.RowStream;
import dev.tenon.Tenon;
import dev.tenon.schemas.spec.AsOf;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

/** Gives each trade its quote with Tenon, then adds up each minute's value with Flink SQL. */
public final class PricedTrades {
  public record Trade(Instant ts, String ric, int size) {}

  public record Quote(Instant ts, String ric, double bid) {}

  private static final Instant OPEN = Instant.parse("2024-01-02T09:00:00Z");
  private static final Duration DISORDER = Duration.ofMinutes(1);

  private PricedTrades() {}

  public static void main(String[] args) throws Exception {
    // Flink's embedded cluster would otherwise listen on every interface.
    Configuration config = new Configuration();
    for (String option :
        List.of(
            "jobmanager.bind-host",
            "jobmanager.rpc.address",
            "taskmanager.bind-host",
            "taskmanager.host",
            "rest.bind-address",
            "rest.address")) {
      config.setString(option, "127.0.0.1");
    }
    StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(2, config);
    StreamTableEnvironment tables = StreamTableEnvironment.create(env);

    DataStream<Trade> trades =
        env.fromData(
                new Trade(OPEN.plusSeconds(30), "VOD.L", 100),
                new Trade(OPEN.plusSeconds(5), "VOD.L", 200),
                new Trade(OPEN.plusSeconds(70), "VOD.L", 50))
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Trade>forBoundedOutOfOrderness(DISORDER)
                    .withTimestampAssigner((trade, unused) -> trade.ts().toEpochMilli()));
    DataStream<Quote> quotes =
        env.fromData(new Quote(OPEN, "VOD.L", 70), new Quote(OPEN.plusSeconds(20), "VOD.L", 71))
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Quote>forBoundedOutOfOrderness(DISORDER)
                    .withTimestampAssigner((quote, unused) -> quote.ts().toEpochMilli()));

    RowStream priced =
        Tenon.asOf(
            RowStream.of("trades", trades).withTime("ts"),
            RowStream.of("quotes", quotes).withTime("ts"),
            AsOf.on("ts").by("ric"));

    tables.createTemporaryView("priced", priced.toTable(tables));
    String perMinute =
        """
        SELECT ric, MIN(ts), SUM(size * bid)
        FROM TUMBLE(TABLE priced, DESCRIPTOR(rowtime), INTERVAL '1' MINUTE)
        GROUP BY ric, window_start, window_end
        """;
    try (CloseableIterator<Row> rows = tables.executeSql(perMinute).collect()) {
      rows.forEachRemaining(System.out::println);
    }
  }
}
