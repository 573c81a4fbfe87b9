package dev.tenon.benchmarks.views;

import static java.util.Objects.requireNonNull;

import dev.tenon.benchmarks.harness.StreamSettings;
import dev.tenon.benchmarks.harness.Trial;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import java.time.Duration;
import java.util.EnumSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.util.MathUtils;
import org.jspecify.annotations.Nullable;

/**
 * Orders and prices, what the job's sink has made of them, and the clock. The generator, the sink
 * and the measuring thread share the one instance, so a contender runs in a process of its own. A
 * stretch of work ends when every row at the sink equals the recomputed one.
 */
final class Market {
  static final int PARALLELISM = StreamSettings.PARALLELISM;

  /** Prices that are loaded and never tick. */
  static final int QUIET_PRICES = 1000;

  private static final int TRADERS = 500;
  private static final String TRADER = "trader-";

  static final TableSchema ORDERS =
      TableSchema.of(
              "orders",
              List.of(
                  Column.of("orderId", new BigIntType(false)),
                  Column.of("ric", VarCharType.STRING_TYPE),
                  Column.of("quantity", new IntType()),
                  Column.of("trader", VarCharType.STRING_TYPE)))
          .withKey(List.of("orderId"));
  static final TableSchema PRICES =
      TableSchema.of(
              "prices",
              List.of(
                  Column.of("ric", new VarCharType(false, VarCharType.MAX_LENGTH)),
                  Column.of("bid", new DoubleType()),
                  Column.of("ask", new DoubleType())))
          .withKey(List.of("ric"));

  private static final Duration LONGEST_WAIT = Duration.ofHours(1);
  private static volatile @Nullable Market instance;

  /**
   * What the generator does next: change rows until a {@link System#nanoTime}, with pauses between.
   */
  record Stretch(long until, long pauseNanos) {}

  /** What changes, and what is made of it. */
  enum Work {
    /** Prices tick, and orders are joined to them. */
    TICKS,
    /** Orders change as well. */
    BOTH,
    /** Only orders change, and they are totalled by trader. */
    GROUPS
  }

  final int[] quantities;
  final int[] bids;
  final Work work;
  final LongAdder changes = new LongAdder();
  private final LongAdder rowsOfFirstOrder = new LongAdder();
  private final AtomicLongArray seen;
  private final CyclicBarrier generators = new CyclicBarrier(PARALLELISM + 1);
  private volatile @Nullable Stretch stretch;

  private Market(int orders, int prices, Work work) {
    this.quantities = new int[orders];
    this.bids = new int[prices + QUIET_PRICES];
    this.work = work;
    this.seen = new AtomicLongArray(orders);
  }

  /** Takes the number of orders, the number of prices, and the {@link Work}. */
  static Market open(String... arguments) {
    Market market =
        new Market(
            Integer.parseInt(arguments[0]),
            Integer.parseInt(arguments[1]),
            Choices.pick("the work", arguments[2], EnumSet.allOf(Work.class)));
    instance = market;
    return market;
  }

  static Market get() {
    return requireNonNull(instance);
  }

  static String ric(int price) {
    return "S" + price + ".L";
  }

  static String trader(int order) {
    return TRADER + order % TRADERS;
  }

  int tickingPrices() {
    return bids.length - QUIET_PRICES;
  }

  int priceOf(int order) {
    return Math.floorMod(MathUtils.murmurHash(order), tickingPrices());
  }

  /** Notes a joined row: orderId, ric, quantity, trader, bid, ask. Or a group: trader, sum, max. */
  void see(RowData row) {
    if (work == Work.GROUPS) {
      seen.setRelease(numberOf(row), pack(row.getInt(2), (int) row.getLong(1)));
      return;
    }
    if (row.getLong(0) == 0) {
      rowsOfFirstOrder.increment();
    }
    seen.setRelease(
        (int) row.getLong(0), row.isNullAt(4) ? 0 : pack(row.getInt(2), (int) row.getDouble(4)));
  }

  void forget(RowData row) {
    seen.setRelease(numberOf(row), 0);
  }

  private int numberOf(RowData row) {
    return work == Work.GROUPS
        ? Integer.parseInt(row.getString(0).toString().substring(TRADER.length()))
        : (int) row.getLong(0);
  }

  private int resultRows() {
    return work == Work.GROUPS ? TRADERS : quantities.length;
  }

  private long expected(int number) {
    if (work != Work.GROUPS) {
      return pack(quantities[number], bids[priceOf(number)]);
    }
    IntSummaryStatistics orders =
        IntStream.iterate(number, order -> order < quantities.length, order -> order + TRADERS)
            .map(order -> quantities[order])
            .summaryStatistics();
    return pack(orders.getMax(), (int) orders.getSum());
  }

  private static long pack(int quantity, int bid) {
    return (long) quantity << 32 | bid;
  }

  /** For a generator: reports the last stretch done, and waits for the next. Null is the end. */
  @Nullable Stretch next() throws Exception {
    generators.await();
    generators.await();
    return stretch;
  }

  /** Waits for the load, warms up, and reports the rate of input rows in each of some stretches. */
  void measure(int stretches) throws Exception {
    awaitSink();
    run(Duration.ofSeconds(4), 0);
    StringJoiner rates = new StringJoiner(" ");
    for (int timed = 0; timed < stretches; timed++) {
      long started = System.nanoTime();
      changes.reset();
      run(Duration.ofSeconds(6), 0);
      rates.add(Long.toString(Math.round(changes.sum() * 1e9 / (System.nanoTime() - started))));
    }
    Trial.report("rows/s", rates);
    Trial.report(Trial.RESULT, resultRows() + " rows equal to the recomputed ones");
  }

  /** Fails if an order has had fewer rows than its price has had bids. */
  void checkThatNoTickWasSkipped() {
    if (rowsOfFirstOrder.sum() < bids[priceOf(0)]) {
      throw new IllegalStateException(
          "%d bids made only %d rows of an order"
              .formatted(bids[priceOf(0)], rowsOfFirstOrder.sum()));
    }
  }

  void run(Duration length, long pauseNanos) throws Exception {
    stretch = new Stretch(System.nanoTime() + length.toNanos(), pauseNanos);
    generators.await();
    awaitSink();
  }

  void close() throws Exception {
    stretch = null;
    generators.await();
  }

  private void awaitSink() throws Exception {
    long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
    generators.await(LONGEST_WAIT.toSeconds(), TimeUnit.SECONDS);
    for (int number = 0; number < resultRows(); number++) {
      while (seen.getAcquire(number) != expected(number)) {
        if (System.nanoTime() > deadline) {
          throw new IllegalStateException("row " + number + " never came to its right value");
        }
        LockSupport.parkNanos(2_000_000);
      }
    }
  }
}
