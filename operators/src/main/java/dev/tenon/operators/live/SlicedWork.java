package dev.tenon.operators.live;

import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.util.function.SupplierWithException;

/**
 * Long work that an operator does in slices, so that its input and checkpoint barriers get a turn
 * between them. The first slice runs at once, and small work ends within it.
 */
public final class SlicedWork {
  public static final long SLICE_MILLIS = 100;
  private static final long WAIT_MILLIS = 5;

  /** What is left after a step. */
  public enum Rest {
    MORE,
    /** More, but not just now. */
    LATER,
    NONE
  }

  private final ProcessingTimeService clock;
  private final SupplierWithException<Rest, Exception> step;
  private final long sliceMillis;
  private final ProcessingTimer alarm;
  private boolean pausing;

  public SlicedWork(ProcessingTimeService clock, SupplierWithException<Rest, Exception> step) {
    this(clock, SLICE_MILLIS, step);
  }

  public SlicedWork(
      ProcessingTimeService clock, long sliceMillis, SupplierWithException<Rest, Exception> step) {
    this.clock = clock;
    this.sliceMillis = sliceMillis;
    this.step = step;
    this.alarm = new ProcessingTimer(clock, this::slice);
  }

  /** Takes steps until none is left. Does nothing if it is under way. */
  public void start() throws Exception {
    if (!pausing) {
      slice();
    }
  }

  private void slice() throws Exception {
    long began = clock.getCurrentProcessingTime();
    Rest rest;
    long spent;
    do {
      rest = step.get();
      spent = clock.getCurrentProcessingTime() - began;
    } while (rest == Rest.MORE && spent < sliceMillis);
    pausing = rest != Rest.NONE;
    if (pausing) {
      alarm.setIn(Math.max(WAIT_MILLIS, spent / 8));
    }
  }

  /** Like {@link #start}, for an operator that may not send anything yet. */
  public void startSoon() {
    alarm.setIn(0);
  }
}
