package dev.tenon.operators.live;

import java.util.List;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributesBuilder;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * The one owner of the two signals that travel beside a live table's rows.
 *
 * <p><b>Loaded.</b> Within a task it is {@link Change#LOADED}, in order with the rows. A record
 * goes down only one channel of a shuffle, so there it is Flink's attribute for the end of a
 * backlog, which goes down all of them and reaches an operator once all of an input's channels have
 * brought it. No attribute is passed on by itself, so a source's own word on its backlog cannot
 * pass for the signal. Flink SQL's operators carry neither, so through a query the first watermark
 * stands for it.
 *
 * <p><b>Idle.</b> It is Flink's watermark status, and is sent only when it changes.
 */
public abstract class SignalOperator<T> extends AbstractStreamOperator<T> {
  private static final long serialVersionUID = 1L;

  private transient boolean sentIdle;

  /** Every subtask before a shuffle has called {@link #signalLoaded}. Inputs count from 0. */
  protected void onLoaded(int input) throws Exception {}

  /** An input has fallen idle or resumed. Unless this is overridden, so does the output. */
  protected void onIdleness(int input, boolean idle) throws Exception {
    sendIdleness(idle);
  }

  /** Tells the operator after a shuffle that this subtask has sent all of its first load. */
  protected final void signalLoaded() {
    output.emitRecordAttributes(new RecordAttributesBuilder(List.of()).setBacklog(false).build());
  }

  /** Flink drops the watermarks of an idle output. */
  protected final void sendIdleness(boolean idle) {
    if (idle != sentIdle) {
      sentIdle = idle;
      output.emitWatermarkStatus(idle ? WatermarkStatus.IDLE : WatermarkStatus.ACTIVE);
    }
  }

  @Override
  public final void processRecordAttributes(RecordAttributes signal) throws Exception {
    onLoaded(0);
  }

  @Override
  public final void processRecordAttributes1(RecordAttributes signal) {
    ThrowingRunnable.unchecked(() -> onLoaded(0)).run();
  }

  @Override
  public final void processRecordAttributes2(RecordAttributes signal) {
    ThrowingRunnable.unchecked(() -> onLoaded(1)).run();
  }

  @Override
  public final void processWatermarkStatus(WatermarkStatus status) throws Exception {
    onIdleness(0, status.isIdle());
  }

  @Override
  protected final void processWatermarkStatus(WatermarkStatus status, int input) throws Exception {
    onIdleness(input, status.isIdle());
  }
}
