package dev.tenon.benchmarks.views;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.rows.RowWriter;
import java.nio.charset.StandardCharsets;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.source.legacy.RichParallelSourceFunction;

/**
 * Loads the {@link Market}, then changes random rows of it. Each subtask owns a share of the keys.
 */
final class MarketSource extends RichParallelSourceFunction<Change> {
  private static final long serialVersionUID = 1L;
  private static final int ORDERS = 0;
  private static final int PRICES = 1;
  private static final int BATCH = 16;

  private transient Market market;
  private transient RowWriter orders;
  private transient RowWriter prices;

  /** Both tables' changes, each followed by {@link Change#LOADED} when it is. */
  record Tables(LiveTable orders, LiveTable prices) {}

  static Tables open(StreamExecutionEnvironment env) {
    DataStream<Change> both = env.addSource(new MarketSource(), "market", Change.TYPE);
    return new Tables(
        new LiveTable("orders", Market.ORDERS, both.filter(change -> change.partition() != PRICES)),
        new LiveTable(
            "prices", Market.PRICES, both.filter(change -> change.partition() != ORDERS)));
  }

  @Override
  public void open(OpenContext context) {
    market = Market.get();
    orders = new RowWriter(Market.ORDERS);
    prices = new RowWriter(Market.PRICES);
  }

  @Override
  public void run(SourceContext<Change> out) throws Exception {
    int own = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
    for (int price = own; price < market.bids.length; price += Market.PARALLELISM) {
      send(tick(price), out);
    }
    for (int order = own; order < market.quantities.length; order += Market.PARALLELISM) {
      send(amend(order), out);
    }
    send(Change.LOADED, out);
    SplittableRandom random = new SplittableRandom(own);
    for (Market.Stretch stretch = market.next(); stretch != null; stretch = market.next()) {
      while (System.nanoTime() < stretch.until()) {
        for (int i = 0; i < BATCH; i++) {
          boolean order =
              market.work == Market.Work.GROUPS || (market.work == Market.Work.BOTH && i % 2 == 0);
          int keys = order ? market.quantities.length : market.tickingPrices();
          int key = own + Market.PARALLELISM * random.nextInt(keys / Market.PARALLELISM);
          send(order ? amend(key) : tick(key), out);
        }
        market.changes.add(BATCH);
        LockSupport.parkNanos(BATCH * stretch.pauseNanos());
      }
    }
  }

  private static void send(Change change, SourceContext<Change> out) {
    synchronized (out.getCheckpointLock()) {
      out.collect(change);
    }
  }

  private Change tick(int price) {
    int bid = ++market.bids[price];
    prices.start();
    setText(prices, 0, Market.ric(price));
    prices.setDouble(1, bid);
    prices.setDouble(2, bid + 0.5);
    return new Change(Change.Kind.PUT, prices.toBytes(), PRICES, 0, 0);
  }

  private Change amend(int order) {
    orders.start();
    orders.setLong(0, order);
    setText(orders, 1, Market.ric(market.priceOf(order)));
    orders.setInt(2, ++market.quantities[order]);
    setText(orders, 3, Market.trader(order));
    return new Change(Change.Kind.PUT, orders.toBytes(), ORDERS, 0, 0);
  }

  private static void setText(RowWriter row, int field, String text) {
    byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
    row.setBytes(field, utf8, 0, utf8.length);
  }

  /** Flink's interrupt ends the waits in {@link #run}. */
  @Override
  public void cancel() {}
}
