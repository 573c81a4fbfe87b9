package dev.tenon.benchmarks.asof;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.kafka.KafkaClients;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Locale;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Ticks} of 1,000 symbols in two topics, keyed by symbol, and the rows that their as-of
 * join must give.
 */
public final class TickBacklog {
  public static final String TRADES = "trades";
  public static final String QUOTES = "quotes";
  public static final int LATENESS_MILLIS = Ticks.DISORDER_MILLIS;

  private static final int SYMBOLS = 1000;

  private final TickRecords format;
  private final String[] rics = new String[SYMBOLS];
  private final long[] tradeTimes;
  private final int[] tradeSymbols;

  /** By symbol, in order. */
  private final long[][] quoteTimes;

  /** Has about so many trades, and five times as many quotes. */
  public TickBacklog(TickRecords format, long trades) {
    this.format = format;
    int count = (int) Math.max(1, trades / Ticks.STRETCH_MILLIS) * Ticks.STRETCH_MILLIS;
    tradeTimes = new long[count];
    tradeSymbols = new int[count];
    Arrays.setAll(rics, symbol -> String.format(Locale.ROOT, "S%06d", symbol));
    LongStream.Builder[] quotes = new LongStream.Builder[SYMBOLS];
    Arrays.setAll(quotes, symbol -> LongStream.builder());
    read(
        (row, isTrade, time, symbol) -> {
          if (isTrade) {
            tradeTimes[(int) (row / Ticks.ROWS_PER_TRADE)] = time;
            tradeSymbols[(int) (row / Ticks.ROWS_PER_TRADE)] = symbol;
          } else {
            quotes[symbol].add(time);
          }
        });
    quoteTimes =
        Arrays.stream(quotes).map(times -> times.build().sorted().toArray()).toArray(long[][]::new);
  }

  private void read(Ticks.Reader reader) {
    Ticks.readUpTo(trades() - 1, SYMBOLS, reader);
  }

  public int trades() {
    return tradeTimes.length;
  }

  /** Trades and quotes. */
  public long rows() {
    return (long) trades() * Ticks.ROWS_PER_TRADE;
  }

  /**
   * Writes the topics. Each partition ends with a much later row, so that time passes all the
   * others without a wait for idleness.
   */
  public void fill(KafkaClients clients, int partitions) {
    try (Producer<byte[], byte[]> producer = clients.producer()) {
      read((row, isTrade, time, symbol) -> send(producer, null, row, time, symbol));
      long closing = Ticks.START + trades() + 10L * LATENESS_MILLIS;
      IntStream.range(0, partitions)
          .forEach(
              partition -> {
                send(producer, partition, rows(), closing, partition);
                send(producer, partition, rows() + 1, closing, partition);
              });
    }
  }

  private void send(
      Producer<byte[], byte[]> producer,
      @Nullable Integer partition,
      long row,
      long time,
      int symbol) {
    boolean isTrade = row % Ticks.ROWS_PER_TRADE == 0;
    String ric = rics[symbol];
    byte[] value =
        isTrade
            ? format.trade(time, ric, row / Ticks.ROWS_PER_TRADE)
            : format.quote(time, ric, Ticks.bid(time, symbol));
    Future<RecordMetadata> unused =
        producer.send(
            new ProducerRecord<>(isTrade ? TRADES : QUOTES, partition, ric.getBytes(UTF_8), value));
  }

  /** Takes each row of one result. */
  public final class Check {
    private final BitSet seen = new BitSet(trades());

    /** Fails for a wrong row, and for a trade's second. */
    public void take(byte[] value) throws IOException {
      TickRecords.Priced row = format.priced(value);
      int id = Math.toIntExact(row.id());
      if (id == trades()) {
        return; // A closing row.
      }
      if (seen.get(id) || !row.equals(expected(id))) {
        throw new IllegalStateException(
            "got %s, but expected once %s".formatted(row, expected(id)));
      }
      seen.set(id);
    }

    /** Fails unless every trade has had its row. */
    public void end() {
      if (seen.cardinality() != trades()) {
        throw new IllegalStateException("trade " + seen.nextClearBit(0) + " has no row");
      }
    }
  }

  private TickRecords.Priced expected(int id) {
    int symbol = tradeSymbols[id];
    int found = Arrays.binarySearch(quoteTimes[symbol], tradeTimes[id]);
    int quote = found < 0 ? -found - 2 : found;
    double bid = quote < 0 ? Double.NaN : Ticks.bid(quoteTimes[symbol][quote], symbol);
    return new TickRecords.Priced(
        tradeTimes[id], rics[symbol], id, TickRecords.QUANTITY, bid, bid + TickRecords.SPREAD);
  }
}
