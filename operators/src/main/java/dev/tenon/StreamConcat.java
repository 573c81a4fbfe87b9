package dev.tenon;

import dev.tenon.operators.flink.ApiInternals;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.SignalOperator;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Fits a concatenation to a caller's logs, which may differ in parallelism and may all end. */
final class StreamConcat {
  private StreamConcat() {}

  static LiveResult ended(LiveStep step, LiveResult all) {
    DataStream<Change> rows = all.table().changes();
    boolean allEnd = ApiInternals.ends(rows);
    rows = step.chain("ends", rows, rows.transform("ends", Change.TYPE, new Ends(allEnd)));
    return new LiveResult(new LiveTable(step.name(), all.table().schema(), rows), all.rejects());
  }

  /**
   * Load markers would not survive the rebalance that this may take, so {@link Ends} sends its own.
   */
  static LiveTable atDefaultParallelism(LiveTable log) {
    return new LiveTable(
        log.name(),
        log.schema(),
        log.changes().filter(change -> change.kind() != Change.Kind.LOADED));
  }

  /** Says that the log is loaded when it starts, and that time has ended when all inputs have. */
  private static final class Ends extends SignalOperator<Change>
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
    protected void onIdleness(int unused, boolean idle) {
      if (!allEnd) {
        sendIdleness(idle);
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
      sendIdleness(false);
      output.emitWatermark(Watermark.MAX_WATERMARK);
    }
  }
}
