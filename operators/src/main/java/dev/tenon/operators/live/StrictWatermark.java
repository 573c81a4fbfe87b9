package dev.tenon.operators.live;

import java.util.OptionalLong;
import org.apache.flink.api.common.watermark.LongWatermark;
import org.apache.flink.api.common.watermark.LongWatermarkDeclaration;
import org.apache.flink.api.common.watermark.WatermarkDeclarations;
import org.apache.flink.runtime.event.WatermarkEvent;

/**
 * The watermark that a table would have if no partition were ever idle. Up to it, time has really
 * passed; between it and the ordinary watermark, only silence says so.
 *
 * <p>It is one of Flink's generalized watermarks, which operators forward and inputs combine. A
 * source sends it just before its ordinary watermark. Without it, that one counts as strict.
 */
public final class StrictWatermark {
  /** A source that sends it must declare it. */
  public static final LongWatermarkDeclaration DECLARATION =
      WatermarkDeclarations.newBuilder("tenon.strict").typeLong().combineFunctionMin().build();

  private StrictWatermark() {}

  /** For a source to send. */
  public static LongWatermark at(long millis) {
    return DECLARATION.newWatermark(millis);
  }

  /** For an operator to send. */
  public static WatermarkEvent event(long millis) {
    return new WatermarkEvent(at(millis), false);
  }

  /** The event's time, if it is a strict watermark. */
  public static OptionalLong of(WatermarkEvent event) {
    return event.getWatermark() instanceof LongWatermark mark
            && mark.getIdentifier().equals(DECLARATION.getIdentifier())
        ? OptionalLong.of(mark.getValue())
        : OptionalLong.empty();
  }
}
