package dev.tenon.benchmarks.asof;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * Generates one trade and five quotes for each millisecond of event time, each up to a second out
 * of order. The first quotes go through all the symbols in turn; the other rows take one at random.
 * The subtasks take stretches of time in turn, so they stay aligned, and every run has the same
 * rows.
 */
final class Tape extends AbstractStreamOperator<Change>
    implements OneInputStreamOperator<Long, Change> {
  static final int ROWS_PER_TRADE = 6;
  static final TableSchema TRADES =
      schema("trades", Column.of("id", new BigIntType()), Column.of("quantity", new IntType()));
  static final TableSchema QUOTES =
      schema("quotes", Column.of("bid", new DoubleType()), Column.of("ask", new DoubleType()));

  private static final long serialVersionUID = 1L;
  private static final long START = Instant.parse("2024-01-02T09:00:00Z").toEpochMilli();
  private static final int DISORDER_MILLIS = 1000;
  private static final int STRETCH_MILLIS = 100;
  private static final int TRADE = 0;
  private static final int QUOTE = 1;
  private static final AtomicLong NEXT_STRETCH = new AtomicLong();

  private final int symbols;
  private final Duration watermarkEvery;
  private transient RowWriter trades;
  private transient RowWriter quotes;
  private transient long nextWatermark;

  record Tables(LiveTable trades, LiveTable quotes) {}

  private Tape(int symbols, Duration watermarkEvery) {
    this.symbols = symbols;
    this.watermarkEvery = watermarkEvery;
  }

  /** With an interval of zero, a watermark follows every stretch. */
  static Tables open(StreamExecutionEnvironment env, int symbols, Duration watermarkEvery) {
    DataStream<Change> both =
        env.fromSequence(0, Long.MAX_VALUE - 1)
            .transform("tape", Change.TYPE, new Tape(symbols, watermarkEvery));
    return new Tables(
        new LiveTable("trades", TRADES, both.filter(change -> change.partition() == TRADE)),
        new LiveTable("quotes", QUOTES, both.filter(change -> change.partition() == QUOTE)));
  }

  /** How many trades there are until every symbol has had a quote. */
  static long openingTrades(int symbols) {
    return (long) symbols / (ROWS_PER_TRADE - 1) + DISORDER_MILLIS;
  }

  private static TableSchema schema(String name, Column third, Column fourth) {
    Column ric = Column.of("ric", VarCharType.STRING_TYPE.copy(false));
    return TableSchema.of(name, List.of(Column.of("ts", new TimestampType(3)), ric, third, fourth))
        .withTime("ts");
  }

  @Override
  public void open() {
    trades = new RowWriter(TRADES);
    quotes = new RowWriter(QUOTES);
    nextWatermark = System.nanoTime();
  }

  @Override
  public void processElement(StreamRecord<Long> turn) {
    long first = NEXT_STRETCH.getAndIncrement() * STRETCH_MILLIS;
    SplittableRandom random = new SplittableRandom(first);
    byte[] ric = "S000000".getBytes(UTF_8);
    for (long row = first * ROWS_PER_TRADE;
        row < (first + STRETCH_MILLIS) * ROWS_PER_TRADE;
        row++) {
      long time = START + row / ROWS_PER_TRADE - random.nextInt(DISORDER_MILLIS);
      boolean isTrade = row % ROWS_PER_TRADE == 0;
      long quote = row - row / ROWS_PER_TRADE - 1;
      int symbol = !isTrade && quote < symbols ? (int) quote : random.nextInt(symbols);
      for (int digit = ric.length - 1, rest = symbol; digit > 0; digit--, rest /= 10) {
        ric[digit] = (byte) ('0' + rest % 10);
      }
      RowWriter writer = isTrade ? trades : quotes;
      writer.start();
      writer.setLong(0, time);
      writer.setBytes(1, ric, 0, ric.length);
      if (isTrade) {
        writer.setLong(2, row / ROWS_PER_TRADE);
        writer.setInt(3, 100);
      } else {
        // Quotes of one symbol and time are equal, since Flink SQL takes whichever came last.
        double bid = (time + symbol) % 10_000 / 4.0;
        writer.setDouble(2, bid);
        writer.setDouble(3, bid + 0.25);
      }
      output.collect(
          new StreamRecord<>(
              new Change(Change.Kind.PUT, writer.toBytes(), isTrade ? TRADE : QUOTE, row, 0)));
    }
    if (System.nanoTime() - nextWatermark >= 0) {
      nextWatermark = System.nanoTime() + watermarkEvery.toNanos();
      output.emitWatermark(new Watermark(START + first + STRETCH_MILLIS - DISORDER_MILLIS));
    }
  }
}
