package dev.tenon.jobs.plan;

import dev.tenon.jobs.pipeline.KafkaTable;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.jobs.pipeline.SqlText;
import dev.tenon.jobs.pipeline.Step;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.staged.StagedTable;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.Durations;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.Resample;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Says what about a table its stored state depends on. Checkpoints hold these texts, so they must
 * not change between releases. What is left out may be edited: formats, lateness, conflate.
 */
final class Definitions {
  private final Map<String, String> aspects = new LinkedHashMap<>();

  private Definitions() {}

  static Map<String, String> of(TableDefinition table, TableSchema schema) {
    Definitions all = new Definitions();
    Step step = table.step();
    all.add("inputs", step.inputs());
    all.add("timezone", step.zone());
    if (step instanceof KafkaTable topic) {
      all.add("topic", topic.topic());
      all.add("start", "earliest".equals(topic.start()) ? null : topic.start());
      all.add(topic.filter());

    } else if (step instanceof Step.Join join) {
      all.add(join.spec());
    } else if (step instanceof Step.AsOfJoin join) {
      all.add(join.spec());
    } else if (step instanceof Step.Resampling resampling) {
      all.add(resampling.spec());
    } else if (step instanceof Step.Query query) {
      all.add("sql", query.sql().text());
    }
    all.add("where", table.where() == null ? null : table.where().text());
    all.add("select", table.select().stream().map(SqlText::text).toList());
    all.add(schema);
    return all.aspects;
  }

  /** How a table that ends is made does not matter, as long as its rows stay the same. */
  static Map<String, String> of(StagedTable table) {
    Definitions all = new Definitions();
    all.add(table.schema());
    all.add("content's digest", table.digest());
    return all.aspects;
  }

  private void add(TableSchema schema) {
    add(
        "columns",
        schema.columns().stream().map(column -> column.name() + " " + column.typeName()).toList());
    add("key", schema.key());
    add("time", schema.time());
  }

  private void add(SourceFilter filter) {
    SourceFilter.TimeRange range = filter.timeRange();
    add("time-range", range == null ? null : Arrays.asList(range.first(), range.last()));
    add("as-of", filter.asOf());
  }

  private void add(EquiJoin spec) {
    add("left-on", spec.leftOn());
    add("right-on", spec.rightOn());
    add("how", Choices.spell(spec.how()));
    add("nulls-equal", spec.nullsEqual());
  }

  private void add(AsOf spec) {
    add("left-on", spec.leftOn());
    add("right-on", spec.rightOn());
    add("left-by", spec.leftBy());
    add("right-by", spec.rightBy());
    add("direction", Choices.spell(spec.direction()));
    add("tolerance", spec.tolerance());
    add("exact matches", spec.exactMatches());
    add("how", Choices.spell(spec.how()));
  }

  private void add(Resample spec) {
    add("on", spec.on());
    add("by", spec.by());
    add("every", Durations.print(spec.every()));
    add("closed", Choices.spell(spec.closed()));
    add("label", Choices.spell(spec.label()));
    add("origin", spec.origin());
    add("offset", Durations.print(spec.offset()));
    add(
        "aggregate",
        spec.aggregates().stream()
            .map(
                a ->
                    "%s(%s)"
                        .formatted(Choices.spell(a.statistic()), Objects.toString(a.column(), "*")))
            .toList());
  }

  private void add(String aspect, @Nullable Object value) {
    if (value != null && !List.of().equals(value)) {
      aspects.put(aspect, value.toString());
    }
  }
}
