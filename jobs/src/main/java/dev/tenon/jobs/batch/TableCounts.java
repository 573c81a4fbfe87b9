package dev.tenon.jobs.batch;

import dev.tenon.jobs.connector.PlannedInput;
import dev.tenon.operators.rows.Tally;
import java.util.List;
import java.util.Map;

/** A job's accumulators, by table. */
record TableCounts(Map<String, Object> accumulators) {
  long of(String table, Tally.What what) {
    return accumulators.get(what.of(table)) instanceof Long count ? count : 0;
  }

  long rowsIn(List<PlannedInput> inputs) {
    return inputs.stream().mapToLong(input -> of(input.countAs(), Tally.What.ROWS_IN)).sum();
  }
}
