package dev.tenon.operators.session;

import dev.tenon.operators.live.Reject;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/**
 * Runs in the source's task: makes watermarks of its progress, and sets aside commands without a
 * session.
 */
final class CommandInlet extends AbstractStreamOperator<SessionCommand>
    implements OneInputStreamOperator<SessionCommand, SessionCommand> {
  private static final long serialVersionUID = 1L;

  private final String table;

  CommandInlet(String table) {
    this.table = table;
  }

  @Override
  public void processElement(StreamRecord<SessionCommand> element) {
    SessionCommand command = element.getValue();
    if (command.readUpTo() != SessionCommand.NOT_PROGRESS) {
      output.emitWatermark(new Watermark(command.readUpTo()));
    } else if (command.session() == null || command.session().isEmpty()) {
      Reject reject =
          command.reject(table, "the command has no key; its key is the id of its session");
      output.collect(Reject.TAG, new StreamRecord<>(reject));
    } else {
      output.collect(element);
    }
  }

  @Override
  public void processWatermark(Watermark mark) {}

  @Override
  public void processWatermarkStatus(WatermarkStatus status) {}

  @Override
  public void processRecordAttributes(RecordAttributes attributes) {}
}
