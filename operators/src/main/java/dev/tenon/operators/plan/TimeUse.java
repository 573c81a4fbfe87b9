package dev.tenon.operators.plan;

import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a live step does with event time.
 *
 * @param waits whether its rows wait for time to pass, so that its sources must keep watermarks
 * @param inputs the inputs whose time it goes by or passes on
 * @param zone where the zoneless clocks among them are, if it compares those with zoned ones
 */
public record TimeUse(boolean waits, List<String> inputs, @Nullable ZoneId zone) {
  public static TimeUse waitsFor(List<String> inputs) {
    return new TimeUse(true, inputs, null);
  }

  public static TimeUse passesOn(List<String> inputs) {
    return new TimeUse(false, inputs, null);
  }

  public TimeUse in(@Nullable ZoneId local) {
    return new TimeUse(waits, inputs, local);
  }
}
