package dev.tenon;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.live.SignalOperator;
import dev.tenon.schemas.UserException;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Passes a result on, and fails the job on a reject, for which a {@code Table} has no place. */
final class FailOnReject extends SignalOperator<Change>
    implements TwoInputStreamOperator<Change, Reject, Change> {
  private static final long serialVersionUID = 1L;

  static DataStream<Change> guard(
      LiveStep step, DataStream<Change> rows, DataStream<Reject> rejects) {
    return step.chain(
        "rejects",
        rows,
        rows.connect(rejects).transform("rejects", Change.TYPE, new FailOnReject()));
  }

  @Override
  public void processElement1(StreamRecord<Change> row) {
    output.collect(row);
  }

  @Override
  public void processElement2(StreamRecord<Reject> element) {
    Reject reject = element.getValue();
    throw new UserException("cannot use a row of %s: %s".formatted(reject.table(), reject.reason()))
        .hint(
            "to set such rows aside and go on, wrap the tables in RowStream.of and read the result's rejects()");
  }

  @Override
  public void processWatermark1(Watermark mark) {
    output.emitWatermark(mark);
  }

  @Override
  public void processWatermark2(Watermark mark) {}

  @Override
  protected void onIdleness(int input, boolean idle) {
    if (input == 0) {
      sendIdleness(idle);
    }
  }
}
