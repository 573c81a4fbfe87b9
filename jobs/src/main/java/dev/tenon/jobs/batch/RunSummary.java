package dev.tenon.jobs.batch;

import dev.tenon.jobs.connector.CountRows;
import dev.tenon.jobs.connector.PlannedInput;
import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.plan.BatchOutputs;
import dev.tenon.jobs.plan.BatchPlanner;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.plan.Step;
import dev.tenon.operators.rows.KeySample;
import dev.tenon.operators.rows.Tally;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** What a finished job read, matched and wrote, and the closing lines that say so. */
record RunSummary(
    Pipeline pipeline,
    List<PlannedInput> inputs,
    List<String> notes,
    TableCounts counts,
    Duration elapsed) {
  private static final int MOST_INPUTS_LISTED = 6;

  void print(Terminal terminal) {
    joins().forEach(join -> warnOfFewMatches(join, terminal));
    for (PlannedInput input : inputs) {
      long padded = counts.of(input.countAs(), Tally.What.PADDED);
      if (padded > 0) {
        terminal.warn(
            input.schema().label()
                + " has "
                + rows(padded, "")
                + " with fewer fields than the header; the missing ones are null");
      }
    }
    for (TableDefinition table : tables()) {
      long timeless = counts.of(table.name(), Tally.What.NULL_LEFT);
      if (unmatched(table) == Step.Unmatched.NONE && timeless > 0) {
        terminal.warn(table.name() + " leaves out " + rows(timeless, "") + " without a time");
      }
    }
    List<String> lines = new ArrayList<>();
    if (inputs.size() <= MOST_INPUTS_LISTED) {
      inputs.forEach(
          input ->
              lines.add(
                  "read "
                      + rowsIn(List.of(input))
                      + " from "
                      + input.schema().label()
                      + skipped(List.of(input))));
    } else {
      lines.add("read " + rowsIn(inputs) + " from " + inputs.size() + " inputs" + skipped(inputs));
    }
    lines.addAll(notes);
    for (TableDefinition join : joins()) {
      List<String> sides = join.step().inputs();
      for (int right = 1; right < sides.size(); right++) {
        lines.add(
            (join.place().isEmpty() ? "" : join.name() + ": ")
                + (sides.size() == 2 ? "" : "with " + sides.get(right) + ", ")
                + unmatchedRows(Step.countedAs(join.name(), right)));
      }
    }
    for (Output output : pipeline.outputs()) {
      lines.add("wrote " + rows(rowsOut(output), "") + " to " + output.target());
    }
    lines.add(
        lines.remove(lines.size() - 1)
            + String.format(Locale.ROOT, " in %.1f s", elapsed.toMillis() / 1e3));
    lines.forEach(terminal::say);
  }

  /**
   * For each pair of joined files with unmatched rows, a key that only its spelling kept from a
   * match.
   */
  static List<String> nearMisses(Pipeline pipeline, TableCounts counts, BatchPlanner planner) {
    List<String> warnings = new ArrayList<>();
    for (TableDefinition table :
        pipeline.withInputs(pipeline.outputs().stream().map(Output::table).toList())) {
      if (table.step() instanceof Step join && join.unmatched() != Step.Unmatched.NONE) {
        for (int right = 1; right < join.inputs().size(); right++) {
          String counted = Step.countedAs(table.name(), right);
          Optional<String> miss =
              counts.of(counted, Tally.What.UNMATCHED_LEFT) > 0
                  ? planner.sources().nearMiss(join, 0, right)
                  : Optional.empty();
          if (miss.isEmpty() && counts.of(counted, Tally.What.UNMATCHED_RIGHT) > 0) {
            miss = planner.sources().nearMiss(join, right, 0);
          }
          miss.ifPresent(warnings::add);
        }
      }
    }
    return warnings;
  }

  private List<TableDefinition> tables() {
    return pipeline.withInputs(pipeline.outputs().stream().map(Output::table).toList());
  }

  List<TableDefinition> joins() {
    return tables().stream().filter(table -> unmatched(table) != Step.Unmatched.NONE).toList();
  }

  private static Step.Unmatched unmatched(TableDefinition table) {
    return table.step() instanceof Step step ? step.unmatched() : Step.Unmatched.NONE;
  }

  private void warnOfFewMatches(TableDefinition join, Terminal terminal) {
    long left = counts.of(CountRows.left(join.name()), Tally.What.ROWS_OUT);
    long right = counts.of(CountRows.right(join.name()), Tally.What.ROWS_OUT);
    long leftMatched = left - counts.of(join.name(), Tally.What.UNMATCHED_LEFT);
    long rightMatched =
        unmatched(join) == Step.Unmatched.BOTH
            ? right - counts.of(join.name(), Tally.What.UNMATCHED_RIGHT)
            : 0;
    if (left == 0 || right == 0 || leftMatched * 100 > left || rightMatched * 100 > right) {
      return;
    }
    List<String> sides = join.step().inputs();
    String warning =
        String.format(
            Locale.ROOT,
            "%s of %s matched a row of %s",
            leftMatched == 0 ? "no row" : "only " + rows(leftMatched, ""),
            sides.get(0),
            sides.get(1));
    if (counts.accumulators().get(KeySample.left(join.name())) instanceof String leftKey
        && counts.accumulators().get(KeySample.right(join.name())) instanceof String rightKey
        && !leftKey.isEmpty()
        && !rightKey.isEmpty()) {
      warning += "\n  a key on the left is " + leftKey + ", and one on the right is " + rightKey;
    }
    terminal.warn(warning);
  }

  private String unmatchedRows(String join) {
    List<String> parts = new ArrayList<>();
    addUnmatched(
        "left",
        counts.of(join, Tally.What.UNMATCHED_LEFT),
        counts.of(join, Tally.What.NULL_LEFT),
        parts);
    addUnmatched(
        "right",
        counts.of(join, Tally.What.UNMATCHED_RIGHT),
        counts.of(join, Tally.What.NULL_RIGHT),
        parts);
    return parts.isEmpty() ? "no unmatched rows" : String.join("; ", parts);
  }

  private static void addUnmatched(String side, long unmatched, long nulls, List<String> parts) {
    if (unmatched > 0) {
      parts.add(
          rows(unmatched, side + " ")
              + " unmatched"
              + (nulls == 0
                  ? ""
                  : String.format(Locale.ROOT, ", %,d with a null key or time", nulls)));
    } else if (nulls > 0) {
      parts.add(rows(nulls, side + " ") + " skipped for a null key or time");
    }
  }

  private String rowsIn(List<PlannedInput> some) {
    return rows(counts.rowsIn(some), "");
  }

  private String skipped(List<PlannedInput> some) {
    long skipped =
        some.stream().mapToLong(input -> counts.of(input.countAs(), Tally.What.SKIPPED)).sum();
    return skipped == 0 ? "" : ", and skipped " + rows(skipped, "empty ");
  }

  long rowsOut(Output output) {
    return counts.of(BatchOutputs.countAs(pipeline, output), Tally.What.ROWS_OUT);
  }

  private static String rows(long count, String kind) {
    return String.format(Locale.ROOT, "%,d %srow%s", count, kind, count == 1 ? "" : "s");
  }
}
