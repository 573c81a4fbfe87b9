package dev.tenon.operators.series;

/** One key's numbered rows in order of their points, as a window reads them. */
public interface TimedRows {
  /** The number of the first row. */
  long first();

  /** Whether there is a row of a number, which is not before the first. */
  boolean has(long number);

  TimedRow get(long number);

  /**
   * The number of the first row that is at or after a point, or the number after the last.
   *
   * @param guess where to search from. Over tables that end, it must not be past the answer
   */
  long firstFrom(Object point, long guess);

  /** Likewise for the first row that is after a point. */
  long firstAfter(Object point, long guess);

  static TimedRows of(Series<? extends TimedRow> rows) {
    return new TimedRows() {
      @Override
      public long first() {
        return rows.first();
      }

      @Override
      public boolean has(long number) {
        return number < rows.end();
      }

      @Override
      public TimedRow get(long number) {
        return rows.get(number);
      }

      @Override
      public long firstFrom(Object point, long guess) {
        return TimedRow.firstFrom(rows, point, guess);
      }

      @Override
      public long firstAfter(Object point, long guess) {
        return TimedRow.firstAfter(rows, point, guess);
      }
    };
  }
}
