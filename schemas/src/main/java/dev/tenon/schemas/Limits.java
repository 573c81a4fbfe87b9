package dev.tenon.schemas;

import java.util.List;

/** The sizes past which input is refused. */
public final class Limits {
  public static final int ROW_BYTES = 16 << 20;
  public static final int COLUMNS = 20_000;
  public static final int INPUTS = 10_000;
  public static final int HORIZONS = 100;
  public static final int NESTING = 64;
  public static final int PIPELINE_BYTES = 4 << 20;
  public static final int SESSION_ROWS = 100_000;
  public static final int SESSION_JOINS = 100;

  private Limits() {}

  /** Refuses more than {@link #INPUTS} inputs, given their names. */
  public static void checkInputs(List<String> names) {
    if (names.size() > INPUTS) {
      throw new UserException(
          "there are %d inputs, from %s to %s; the limit is %d"
              .formatted(names.size(), names.get(0), names.get(names.size() - 1), INPUTS));
    }
  }

  /** The refusal of a row past {@link #ROW_BYTES}. */
  public static UserException rowTooLong() {
    return new UserException("the row is longer than the limit of " + (ROW_BYTES >> 20) + " MiB");
  }
}
