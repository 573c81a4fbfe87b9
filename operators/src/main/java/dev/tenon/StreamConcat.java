package dev.tenon;

import dev.tenon.operators.concat.LiveConcat;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.Concat;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/**
 * Fits {@link LiveConcat} to a caller's logs, which may differ in parallelism, may all end, and may
 * want their repeats dropped. That keeps every distinct row as a key in state, as SQL's UNION does.
 */
final class StreamConcat {
  private StreamConcat() {}

  static LiveResult of(LiveStep step, List<LiveTable> inputs, Concat spec) {
    Concat withRepeats =
        new Concat(spec.columns(), false, spec.backfill(), spec.sourceColumn(), spec.zone());
    LiveResult all =
        LiveConcat.of(
            step, inputs.stream().map(StreamConcat::atDefaultParallelism).toList(), withRepeats);
    TableSchema schema = all.table().schema();
    DataStream<Change> rows = all.table().changes();
    if (spec.distinct()) {
      int[] compared =
          IntStream.range(0, schema.width() - (spec.sourceColumn() == null ? 0 : 1)).toArray();
      rows =
          step.chain(
              "distinct",
              rows,
              new ByColumns(schema, compared).partition(step, rows).filter(new FirstOfKey()));
    }
    boolean allEnd = new Feed.Live(rows).ends();
    rows = step.chain("ends", rows, rows.transform("ends", Change.TYPE, new Ends(allEnd)));
    return new LiveResult(new LiveTable(step.name(), schema, rows), all.rejects());
  }

  /**
   * Load markers would not survive the rebalance that this may take, so {@link Ends} sends its own.
   */
  private static LiveTable atDefaultParallelism(LiveTable log) {
    return new LiveTable(
        log.name(),
        log.schema(),
        log.changes().filter(change -> change.kind() != Change.Kind.LOADED));
  }

  private static final class FirstOfKey extends RichFilterFunction<Change> {
    private static final long serialVersionUID = 1L;

    private transient ValueState<Boolean> seen;

    @Override
    public void open(OpenContext context) {
      seen = getRuntimeContext().getState(new ValueStateDescriptor<>("seen", Types.BOOLEAN));
    }

    @Override
    public boolean filter(Change change) throws IOException {
      boolean first = seen.value() == null;
      if (first) {
        seen.update(true);
      }
      return first;
    }
  }

  /** Says that the log is loaded when it starts, and that time has ended when all inputs have. */
  private static final class Ends extends AbstractStreamOperator<Change>
      implements OneInputStreamOperator<Change, Change>, BoundedOneInput {
    private static final long serialVersionUID = 1L;

    private final boolean allEnd;

    Ends(boolean allEnd) {
      this.allEnd = allEnd;
    }

    /**
     * An input that has ended passes for idle. If all do so, the first subtask to finish would end
     * time while rows of the others are still buffered downstream.
     */
    @Override
    public void processWatermarkStatus(WatermarkStatus status) {
      if (!allEnd) {
        output.emitWatermarkStatus(status);
      }
    }

    @Override
    public void open() {
      output.collect(new StreamRecord<>(Change.LOADED));
    }

    @Override
    public void processElement(StreamRecord<Change> element) {
      output.collect(element);
    }

    @Override
    public void endInput() {
      output.emitWatermarkStatus(WatermarkStatus.ACTIVE);
      output.emitWatermark(Watermark.MAX_WATERMARK);
    }
  }
}
