package dev.tenon.benchmarks.asof;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import java.time.Duration;
import java.util.List;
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
 * Generates the {@link Ticks}. The subtasks take stretches of time in turn, so they stay aligned.
 */
final class Tape extends AbstractStreamOperator<Change>
    implements OneInputStreamOperator<Long, Change> {
  static final TableSchema TRADES =
      schema("trades", Column.of("id", new BigIntType()), Column.of("quantity", new IntType()));
  static final TableSchema QUOTES =
      schema("quotes", Column.of("bid", new DoubleType()), Column.of("ask", new DoubleType()));

  /** How many have been completed. */
  static final AtomicLong CHECKPOINTS = new AtomicLong();

  private static final long serialVersionUID = 1L;
  private static final int TRADE = 0;
  private static final int QUOTE = 1;
  private static final AtomicLong NEXT_STRETCH = new AtomicLong();

  private final int symbols;
  private final Duration watermarkEvery;
  private transient RowWriter trades;
  private transient RowWriter quotes;
  private transient byte[] ric;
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

  private static TableSchema schema(String name, Column third, Column fourth) {
    Column ric = Column.of("ric", VarCharType.STRING_TYPE.copy(false));
    return TableSchema.of(name, List.of(Column.of("ts", new TimestampType(3)), ric, third, fourth))
        .withTime("ts");
  }

  @Override
  public void open() {
    trades = new RowWriter(TRADES);
    quotes = new RowWriter(QUOTES);
    ric = "S000000".getBytes(UTF_8);
    nextWatermark = System.nanoTime();
  }

  @Override
  public void processElement(StreamRecord<Long> turn) {
    long first = NEXT_STRETCH.getAndIncrement() * Ticks.STRETCH_MILLIS;
    Ticks.read(first, symbols, this::send);
    if (System.nanoTime() - nextWatermark >= 0) {
      nextWatermark = System.nanoTime() + watermarkEvery.toNanos();
      output.emitWatermark(
          new Watermark(Ticks.START + first + Ticks.STRETCH_MILLIS - Ticks.DISORDER_MILLIS));
    }
  }

  private void send(long row, boolean isTrade, long time, int symbol) {
    for (int digit = ric.length - 1, rest = symbol; digit > 0; digit--, rest /= 10) {
      ric[digit] = (byte) ('0' + rest % 10);
    }
    RowWriter writer = isTrade ? trades : quotes;
    writer.start();
    writer.setLong(0, time);
    writer.setBytes(1, ric, 0, ric.length);
    if (isTrade) {
      writer.setLong(2, row / Ticks.ROWS_PER_TRADE);
      writer.setInt(3, 100);
    } else {
      writer.setDouble(2, Ticks.bid(time, symbol));
      writer.setDouble(3, Ticks.bid(time, symbol) + 0.25);
    }
    output.collect(
        new StreamRecord<>(
            new Change(Change.Kind.PUT, writer.toBytes(), isTrade ? TRADE : QUOTE, row, 0)));
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    if (getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0) {
      CHECKPOINTS.incrementAndGet();
    }
  }
}
