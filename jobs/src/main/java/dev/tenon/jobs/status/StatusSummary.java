package dev.tenon.jobs.status;

import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.status.PipelineStatus.Partition;
import dev.tenon.jobs.status.PipelineStatus.Table;
import dev.tenon.operators.rows.Tally;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Adds up the facts of all subtasks by table. */
record StatusSummary(List<Entry> entries) implements Serializable {
  /** A table, its topic if it reads one, and the tables that it is made from, itself included. */
  record Entry(String name, @Nullable String topic, List<String> upstream)
      implements Serializable {}

  /**
   * For these parts of a pipeline's job.
   *
   * @param topics those of the parts that read one
   */
  static StatusSummary of(Pipeline pipeline, Collection<String> parts, Map<String, String> topics) {
    List<Entry> entries = new ArrayList<>();
    for (String part : parts) {
      if (pipeline.tables().containsKey(part)) {
        List<String> upstream =
            pipeline.withInputs(List.of(part)).stream().map(TableDefinition::name).toList();
        entries.add(new Entry(part, topics.get(part), upstream));
      } else if (part.startsWith("(") && !part.contains("/")) {
        entries.add(new Entry(part, topics.get(part), List.of(part)));
      }
    }
    return new StatusSummary(entries);
  }

  /** Rates are those since the report before. */
  List<Table> tables(Collection<SubtaskReport> facts, @Nullable PipelineStatus before, long now) {
    Map<String, List<SubtaskReport>> byTable =
        facts.stream().collect(Collectors.groupingBy(SubtaskReport::table));
    Map<String, Long> rowsBefore = new HashMap<>();
    if (before != null) {
      before.tables().forEach(table -> rowsBefore.put(table.name(), table.rows()));
    }
    List<Table> tables = new ArrayList<>();
    for (Entry entry : entries) {
      List<SubtaskReport> own = byTable.getOrDefault(entry.name, List.of());
      List<Partition> behind =
          entry.upstream.stream()
              .flatMap(name -> partitions(byTable.getOrDefault(name, List.of())).stream())
              .toList();
      Long rows = sum(own, entry.topic == null ? Tally.What.ROWS_OUT : Tally.What.ROWS_IN);
      Long earlier = rowsBefore.get(entry.name);
      long rate =
          rows == null || earlier == null || before == null
              ? 0
              : Math.round(
                  Math.max(0, rows - earlier) * 1e3 / Math.max(1, now - before.reported()));
      tables.add(
          new Table(
              entry.name,
              entry.topic,
              behind.stream().map(Partition::flow).max(Comparator.naturalOrder()).orElse(null),
              behind.stream()
                  .map(Partition::time)
                  .filter(Objects::nonNull)
                  .min(Comparator.naturalOrder())
                  .orElse(null),
              rows,
              rate,
              Objects.requireNonNullElse(sum(own, Tally.What.WRITTEN), 0L),
              Objects.requireNonNullElse(sum(own, Tally.What.REJECTED), 0L),
              partitions(own)));
    }
    return tables;
  }

  private static List<Partition> partitions(List<SubtaskReport> facts) {
    return facts.stream()
        .map(SubtaskReport::partition)
        .filter(Objects::nonNull)
        .sorted(Comparator.comparingInt(Partition::partition))
        .toList();
  }

  private static @Nullable Long sum(List<SubtaskReport> facts, Tally.What what) {
    return facts.stream()
        .filter(fact -> fact.what().equals(what.name()))
        .map(SubtaskReport::count)
        .reduce(Long::sum)
        .orElse(null);
  }
}
