package dev.tenon.jobs.batch;

import dev.tenon.jobs.connector.PlannedInput;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.operators.rows.Tally;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/** A summary as {@code --report} gives it, with the details of each input. */
record RunReport(RunSummary summary) {
  Map<String, Object> content() {
    Map<String, Object> report = new LinkedHashMap<>();
    report.put("name", summary.pipeline().name());
    report.put("seconds", summary.elapsed().toMillis() / 1e3);
    report.put("rowsIn", summary.counts().rowsIn(summary.inputs()));
    report.put("rowsOut", summary.pipeline().outputs().stream().mapToLong(summary::rowsOut).sum());
    report.put("inputs", summary.inputs().stream().map(this::entry).toList());
    report.put("joins", summary.joins().stream().map(this::entry).toList());
    report.put(
        "outputs",
        summary.pipeline().outputs().stream()
            .map(
                output ->
                    new TreeMap<>(
                        Map.of(
                            "table",
                            output.table(),
                            "to",
                            output.target(),
                            "rowsWritten",
                            summary.rowsOut(output))))
            .toList());
    return report;
  }

  private Map<String, Object> entry(PlannedInput input) {
    Map<String, Object> entry = new LinkedHashMap<>(input.details());
    entry.put(
        "schema",
        input.schema().columns().stream()
            .map(column -> new TreeMap<>(Map.of("name", column.name(), "type", column.typeName())))
            .toList());
    entry.put("rowsRead", summary.counts().of(input.countAs(), Tally.What.ROWS_IN));
    entry.put("rowsPadded", summary.counts().of(input.countAs(), Tally.What.PADDED));
    entry.put("rowsSkipped", summary.counts().of(input.countAs(), Tally.What.SKIPPED));
    return entry;
  }

  private Map<String, Object> entry(TableDefinition join) {
    Map<String, Object> entry = new LinkedHashMap<>();
    entry.put("table", join.name());
    entry.put("unmatchedLeft", summary.counts().of(join.name(), Tally.What.UNMATCHED_LEFT));
    entry.put("unmatchedRight", summary.counts().of(join.name(), Tally.What.UNMATCHED_RIGHT));
    entry.put("nullLeft", summary.counts().of(join.name(), Tally.What.NULL_LEFT));
    entry.put("nullRight", summary.counts().of(join.name(), Tally.What.NULL_RIGHT));
    return entry;
  }
}
