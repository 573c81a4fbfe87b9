package dev.tenon.jobs.kafka.connector;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.jobs.kafka.format.RecordFormats;
import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.kafka.source.time.WatermarkSettings;
import dev.tenon.jobs.pipeline.IdleTimeouts;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.operators.plan.PlanNode;
import dev.tenon.operators.plan.Step;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.Times;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** For each step that waits for time, the topics whose time it goes by. */
final class WatermarkGroups {
  private final Pipeline pipeline;
  private final List<Map<String, ZoneId>> watermarkGroups = new ArrayList<>();

  /** Takes the tables that the job makes. */
  WatermarkGroups(Pipeline pipeline, List<TableDefinition> tables) {
    this.pipeline = pipeline;
    for (TableDefinition table : tables) {
      if (table.step() instanceof Step step && step.timeUse().waits()) {
        watermarkGroups.add(clocks(table.name()));
      }
    }
  }

  /** Null if no step goes by the table's time. */
  @Nullable WatermarkSettings timing(String name, KafkaTable table) {
    List<Map<String, ZoneId>> own =
        watermarkGroups.stream().filter(group -> group.containsKey(name)).distinct().toList();
    IdleTimeouts silence = requireNonNullElse(table.silence(), pipeline.live().silence());
    return own.isEmpty() ? null : new WatermarkSettings(table.lateness(), silence, own);
  }

  /**
   * The endless topics whose event time is a table's, and the zones of their clocks. A join has the
   * time of its left. An as-of join's zone says where the zoneless ones are.
   */
  private Map<String, ZoneId> clocks(String name) {
    Map<String, KafkaTable> topics = new TreeMap<>();
    ZoneId local = ZoneOffset.UTC;
    Set<String> seen = new HashSet<>();
    for (Deque<String> open = new ArrayDeque<>(List.of(name)); !open.isEmpty(); ) {
      String next = open.pop();
      PlanNode node = pipeline.table(next).step();
      if (node instanceof KafkaTable topic && topic.time() != null && !pipeline.ends(next)) {
        topics.put(next, topic);
      } else if (node instanceof Step step && seen.add(next)) {
        local = requireNonNullElse(step.timeUse().zone(), local);
        open.addAll(step.timeUse().inputs());
      }
    }
    Map<String, ZoneId> zones = new TreeMap<>();
    for (Map.Entry<String, KafkaTable> topic : topics.entrySet()) {
      zones.put(topic.getKey(), isZoned(topic.getKey(), topic.getValue()) ? ZoneOffset.UTC : local);
    }
    return zones;
  }

  private boolean isZoned(String name, KafkaTable topic) {
    TableSchema schema = pipeline.table(name).blamed(() -> RecordFormats.schema(name, topic));
    return Times.isZoned(
        schema.column(schema.position(requireNonNull(schema.time()), "take the time from")).type());
  }
}
