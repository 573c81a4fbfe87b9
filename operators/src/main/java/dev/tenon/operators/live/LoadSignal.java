package dev.tenon.operators.live;

import java.util.List;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributesBuilder;

/**
 * How {@link Change#LOADED} crosses a shuffle: as Flink's attribute for the end of a backlog. Flink
 * sends that down every channel in order with the records, and hands it to an operator once all of
 * an input's channels have brought it. Watermarks stay free for event time.
 */
public final class LoadSignal {
  private LoadSignal() {}

  public static void send(Output<?> output) {
    output.emitRecordAttributes(new RecordAttributesBuilder(List.of()).setBacklog(false).build());
  }
}
