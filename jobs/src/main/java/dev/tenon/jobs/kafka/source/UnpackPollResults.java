package dev.tenon.jobs.kafka.source;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.live.SignalOperator;
import dev.tenon.operators.live.StrictWatermark;
import dev.tenon.operators.rows.Tally;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Sends a source's changes, rejects, watermarks and idleness on as what they are to Flink. */
final class UnpackPollResults extends SignalOperator<Change>
    implements OneInputStreamOperator<PollResult, Change> {
  private static final long serialVersionUID = 1L;

  private final String table;
  private final boolean timed;
  private transient Tally rowsIn;
  private long watermark = Long.MIN_VALUE;
  private @Nullable Long strictWatermark;

  UnpackPollResults(String table, boolean timed) {
    this.timed = timed;
    this.table = table;
  }

  @Override
  public void open() throws Exception {
    super.open();
    rowsIn = Tally.open(getRuntimeContext(), table, Tally.What.ROWS_IN);
  }

  @Override
  public void processElement(StreamRecord<PollResult> element) {
    PollResult readings = element.getValue();
    boolean timeMoved = readings.watermark() > watermark;
    if (timeMoved || !readings.idle()) {
      sendIdleness(false);
    }
    StreamRecord<Change> record = new StreamRecord<>(Change.LOADED);
    readings
        .changes()
        .forEach(
            change -> {
              output.collect(record.replace(change));
              if (change.history() == 0 && change.kind() != Change.Kind.LOADED) {
                rowsIn.add(1);
              }
            });
    for (Reject reject : readings.rejects()) {
      output.collect(Reject.TAG, new StreamRecord<>(reject));
    }
    if (timed && (strictWatermark == null || strictWatermark != readings.strictWatermark())) {
      strictWatermark = readings.strictWatermark();
      output.emitWatermark(StrictWatermark.event(strictWatermark));
    }
    if (timeMoved) {
      watermark = readings.watermark();
      output.emitWatermark(new Watermark(watermark));
    }
    sendIdleness(readings.idle());
  }
}
