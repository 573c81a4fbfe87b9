package dev.tenon.operators.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.junit.jupiter.api.Test;

class CommandInputTest {
  @Test
  void timeStandsForHalfAMinuteAfterAnOutageAlsoOverARestart() throws Exception {
    OperatorSubtaskState checkpoint;
    try (OneInputStreamOperatorTestHarness<SessionCommand, SessionCommand> inlet = harness()) {
      inlet.open();
      assertThat(secondsAfter(inlet, 1000, 1001, 1600, 1629, 1630))
          .containsExactly(1000L, 1001L, 1001L, 1001L, 1630L);
      checkpoint = inlet.snapshot(1, 0);
    }
    try (OneInputStreamOperatorTestHarness<SessionCommand, SessionCommand> inlet = harness()) {
      inlet.initializeState(checkpoint);
      inlet.open();
      assertThat(secondsAfter(inlet, 2200, 2215, 2230)).containsExactly(1630L, 1630L, 2230L);
    }
  }

  private static OneInputStreamOperatorTestHarness<SessionCommand, SessionCommand> harness()
      throws Exception {
    return new OneInputStreamOperatorTestHarness<>(
        new CommandInput("sessions", Duration.ofMinutes(5)));
  }

  /** The watermark after each word of progress. */
  private static List<Long> secondsAfter(
      OneInputStreamOperatorTestHarness<SessionCommand, SessionCommand> inlet, long... seconds)
      throws Exception {
    for (long second : seconds) {
      inlet.processElement(SessionCommand.progress(1000 * second), 0);
    }
    return inlet.getOutput().stream()
        .map(mark -> ((Watermark) mark).getTimestamp() / 1000)
        .toList();
  }
}
