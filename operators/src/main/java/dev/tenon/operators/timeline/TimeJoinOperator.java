package dev.tenon.operators.timeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.rows.Rows;
import dev.tenon.operators.rows.Tally;
import dev.tenon.operators.timeline.store.Event;
import dev.tenon.operators.timeline.store.Shard;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.JsonPrinter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * The base of the joins in time. Left rows are of the kind {@link Event.Kind#ROW}, and right rows
 * of the kind {@link Event.Kind#VERSION}. It sets aside the rows that cannot match, and keeps the
 * {@link Corrections}.
 */
public abstract class TimeJoinOperator extends TimelineOperator
    implements TwoInputStreamOperator<EventBlock, EventBlock, Change> {
  /** For a plan: what every such join keeps beside its own rows. */
  public static final String REMEMBERED =
      String.format(
          Locale.ROOT,
          "after a silence, also up to %,d left rows in each subtask",
          Corrections.MOST_REMEMBERED);

  /** A left row with more deciding rows than this is not {@linkplain #remember remembered}. */
  protected static final int MOST_DECIDING = Corrections.MOST_DECIDING;

  private static final long serialVersionUID = 1L;

  protected final TimedInput left;
  protected final TimedInput right;
  private final TableSchema result;
  private final Duration patience;

  protected transient Tally late;
  protected transient Tally unmatched;
  private transient Tally nullLeft;
  private transient Tally nullRight;
  private transient Corrections corrections;
  private transient JsonPrinter printer;

  protected TimeJoinOperator(
      String name, TimedInput left, TimedInput right, TableSchema result, Waiting waiting) {
    super(name, List.of(left, right), waiting);
    this.left = left;
    this.right = right;
    this.result = result;
    this.patience = waiting.patience();
  }

  /**
   * Adds this operator to a job.
   *
   * @param role the end of its uid
   */
  public final LiveResult build(
      LiveStep step, String role, DataStream<Change> leftChanges, DataStream<Change> rightChanges) {
    runAs(step);
    SingleOutputStreamOperator<EventBlock> leftBlocks = left.pack(step, "left", leftChanges);
    SingleOutputStreamOperator<EventBlock> rightBlocks = right.pack(step, "right", rightChanges);
    SingleOutputStreamOperator<Change> joined =
        leftBlocks
            .connect(rightBlocks)
            .keyBy(EventBlock::key, EventBlock::key, Types.INT)
            .transform(step.name() + ": " + role + " join", Change.TYPE, this)
            .uid(step.uid(role));
    return new LiveResult(
        new LiveTable(step.name(), result, joined),
        joined
            .getSideOutput(Reject.TAG)
            .union(leftBlocks.getSideOutput(Reject.TAG), rightBlocks.getSideOutput(Reject.TAG)));
  }

  /** The rules by which results are worked out again. It is called from {@link #open}. */
  protected abstract Lookup lookup();

  /** Refuses a row that is to be a reject, whether it can match or not. */
  protected void check(Event row) {}

  /** Whether a row with a key and a time can match. A refusal makes it a reject. */
  protected boolean canMatch(Event row) {
    return true;
  }

  /** Takes a row that can match as it arrives, late or not. */
  protected abstract void take(Event row, Shard shard) throws Exception;

  /** Takes a row of either side that cannot. */
  protected abstract void takeUnmatchable(Event row);

  @Override
  public void open() throws Exception {
    super.open();
    late = tally(Tally.What.LATE);
    unmatched = tally(Tally.What.UNMATCHED_LEFT);
    nullLeft = tally(Tally.What.NULL_LEFT);
    nullRight = tally(Tally.What.NULL_RIGHT);
    printer = new JsonPrinter(result);
    corrections = new Corrections(this, lookup());
    corrections.restore();
  }

  protected static boolean isLeft(Event row) {
    return row.kind() == Event.Kind.ROW;
  }

  @Override
  protected final void arrive(Event row, Shard shard) throws Exception {
    boolean matchable;
    try {
      check(row);
      matchable = row.hasTime() && !row.hasNullKey() && canMatch(row);
    } catch (UserException e) {
      reject(isLeft(row) ? left : right, row, e.getMessage());
      return;
    }
    if (matchable) {
      take(row, shard);
    } else {
      (isLeft(row) ? nullLeft : nullRight).add(1);
      takeUnmatchable(row);
    }
  }

  /** Whether only idleness says that no more right rows will come up to a millisecond. */
  protected final boolean isInDoubt(long reach) {
    return reach > strictTime(1);
  }

  /**
   * Remembers a left row that has gone out {@linkplain #isInDoubt in doubt}.
   *
   * @param row with its key
   * @param deciding as {@link Lookup#deciding} gives them
   */
  protected final void remember(Shard shard, Event row, long reach, List<Event> deciding)
      throws Exception {
    corrections.remember(shard, row, reach, deciding);
  }

  /** Rejects a right row that left rows may have gone out without, and says which it changes. */
  protected final void rejectMissed(Shard shard, Event row) throws Exception {
    corrections.reject(shard, row);
  }

  protected final String asJson(byte[] resultRow) {
    return new String(printer.bytes(Rows.wrap(resultRow, result.width())), UTF_8);
  }

  @Override
  final void settle() throws Exception {
    corrections.forgetPassed();
  }

  @Override
  protected final long lastDeadline(long watermark) {
    return watermark + patience.toMillis() + 1;
  }

  @Override
  public final void processElement1(StreamRecord<EventBlock> element) throws Exception {
    onBlock(0, element.getValue());
  }

  @Override
  public final void processElement2(StreamRecord<EventBlock> element) throws Exception {
    onBlock(1, element.getValue());
  }

  @Override
  public final void processWatermark1(Watermark mark) throws Exception {
    onWatermark(0, mark);
  }

  @Override
  public final void processWatermark2(Watermark mark) throws Exception {
    onWatermark(1, mark);
  }

  @Override
  public final void processWatermark1(WatermarkEvent event) {
    onStrictWatermark(0, event);
  }

  @Override
  public final void processWatermark2(WatermarkEvent event) {
    onStrictWatermark(1, event);
  }
}
