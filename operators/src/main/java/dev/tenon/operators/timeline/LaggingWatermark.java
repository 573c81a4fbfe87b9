package dev.tenon.operators.timeline;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Keeps time where the inputs had it a number of rows ago. An operator whose results do not wait
 * for time can so put off what idleness alone would make it forget, and still bound its state.
 */
public final class LaggingWatermark {
  /** How many rows, of all inputs together, time stays behind. */
  public static final int ROWS = 100_000;

  private static final int ROWS_BETWEEN_MARKS = 1000;

  private record Mark(long rows, long time) {}

  private final Deque<Mark> marks = new ArrayDeque<>();
  private long rows;
  private long allowed = Long.MIN_VALUE;

  LaggingWatermark() {}

  void count() {
    rows++;
  }

  /** Takes the inputs' time, and returns how far time may move. */
  long allow(long time) {
    if (!marks.isEmpty() && marks.getLast().rows == rows) {
      marks.removeLast();
    }
    if (marks.isEmpty() || rows - marks.getLast().rows >= ROWS_BETWEEN_MARKS) {
      marks.addLast(new Mark(rows, time));
    }
    while (rows - marks.getFirst().rows >= ROWS) {
      allowed = marks.removeFirst().time;
    }
    return allowed;
  }
}
