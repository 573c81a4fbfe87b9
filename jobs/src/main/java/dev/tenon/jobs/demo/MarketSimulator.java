package dev.tenon.jobs.demo;

import dev.tenon.jobs.feed.TablePublisher;
import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.pipeline.Pipeline;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/** Makes up prices, orders, quotes and trades for the example pipeline. */
final class MarketSimulator implements AutoCloseable {
  static final List<String> INSTRUMENTS =
      List.of(
          "VOD.L", "BT.L", "BP.L", "HSBA.L", "RIO.L", "AZN.L", "BARC.L", "DGE.L", "GLEN.L", "GSK.L",
          "LLOY.L", "NG.L", "RR.L", "SHEL.L", "TSCO.L", "ULVR.L");

  private static final int ORDERS = 2000;
  private static final int EVENTS_IN_A_STEP = 2;
  private static final int SPREAD_CENTS = 10;

  private final Random random = new Random();
  private final long[] bidCents = {
    7_150, 14_320, 46_875, 68_240, 512_300, 1_048_200, 21_465, 247_150, 40_285, 158_900, 5_530,
    98_760, 46_120, 269_450, 31_075, 432_600
  };
  private final TablePublisher prices;
  private final TablePublisher orders;
  private final TablePublisher quotes;
  private final TablePublisher trades;

  /** Creates the topics, with a price for every instrument and the orders. */
  MarketSimulator(Pipeline pipeline) {
    prices = publisher(pipeline, "prices");
    orders = publisher(pipeline, "orders");
    quotes = publisher(pipeline, "quotes");
    trades = publisher(pipeline, "trades");
    IntStream.range(0, INSTRUMENTS.size()).forEach(this::quote);
    for (int order = 1; order <= ORDERS; order++) {
      order(order, random.nextInt(INSTRUMENTS.size()));
    }
  }

  /** Moves the market on by one moment. */
  void step() {
    for (int i = 0; i < EVENTS_IN_A_STEP; i++) {
      makeEvent();
    }
  }

  /** Mostly a price, often a trade, now and then an order. */
  private void makeEvent() {
    int instrument = random.nextInt(INSTRUMENTS.size());
    int event = random.nextInt(100);
    if (event < 65) {
      bidCents[instrument] = Math.max(100, bidCents[instrument] + 5L * random.nextInt(-4, 5));
      quote(instrument);
    } else if (event < 98) {
      boolean buys = random.nextBoolean();
      trades.put(
          GenericRowData.of(
              now(),
              ric(instrument),
              StringData.fromString(buys ? "BUY" : "SELL"),
              100 * random.nextInt(1, 20),
              money(bidCents[instrument] + (buys ? SPREAD_CENTS : 0))));
    } else {
      order(random.nextInt(ORDERS) + 1, instrument);
    }
  }

  private void quote(int instrument) {
    DecimalData bid = money(bidCents[instrument]);
    DecimalData ask = money(bidCents[instrument] + SPREAD_CENTS);
    prices.put(GenericRowData.of(ric(instrument), bid, ask));
    quotes.put(GenericRowData.of(now(), ric(instrument), bid, ask));
  }

  private void order(long id, int instrument) {
    orders.put(GenericRowData.of(id, ric(instrument), 500 * random.nextInt(1, 20)));
  }

  private static TablePublisher publisher(Pipeline pipeline, String table) {
    return new TablePublisher(table, (KafkaTable) pipeline.table(table).step(), pipeline.live());
  }

  private static StringData ric(int instrument) {
    return StringData.fromString(INSTRUMENTS.get(instrument));
  }

  private static DecimalData money(long cents) {
    return DecimalData.fromUnscaledLong(cents, 12, 2);
  }

  private static TimestampData now() {
    return TimestampData.fromEpochMillis(System.currentTimeMillis());
  }

  @Override
  public void close() {
    List.of(prices, orders, quotes, trades).forEach(TablePublisher::close);
  }
}
