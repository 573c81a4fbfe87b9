package dev.tenon.jobs.plan;

import dev.tenon.jobs.kafka.source.Timing;
import dev.tenon.jobs.pipeline.KafkaTable;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.Step;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.schemas.UserException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What a live job's topics must know of the steps that read them. */
final class LiveSources {
  private final Pipeline pipeline;
  private final List<Set<String>> circles = new ArrayList<>();

  /** Takes the tables that the job makes. */
  LiveSources(Pipeline pipeline, List<TableDefinition> tables) {
    this.pipeline = pipeline;
    for (TableDefinition table : tables) {
      Step step = table.step();
      if (step instanceof Step.AsOfJoin
          || step instanceof Step.Resampling
          || step instanceof Step.Query) {
        circles.add(clocks(table.name()));
      }
    }
  }

  /** Null if no step goes by the table's time. */
  @Nullable Timing timing(String name, KafkaTable table) {
    List<Set<String>> own =
        circles.stream().filter(circle -> circle.contains(name)).distinct().toList();
    return own.isEmpty() ? null : new Timing(table.lateness(), pipeline.live().idleAfter(), own);
  }

  /** Refuses to give old rows of a log today's values unless the user has said which are wanted. */
  void requireStart(String log, String changing) {
    Step step = pipeline.table(log).step();
    if (step instanceof KafkaTable topic
        && topic.key().isEmpty()
        && topic.start() == null
        && !pipeline.ends(log)) {
      throw new UserException(
              "the log %s must name its start to be joined to the changing table %s: its old rows would get today's values"
                  .formatted(log, changing))
          .hint(
              "give %s start: latest (or earliest, or a time), or use asof for the values of each row's own time"
                  .formatted(log));
    }
    boolean takesLeftRows = step instanceof Step.Join || step instanceof Step.AsOfJoin;
    (takesLeftRows ? step.inputs().subList(0, 1) : step.inputs())
        .forEach(input -> requireStart(input, changing));
  }

  /** The endless topics whose event time is a table's. A join has the time of its left. */
  private Set<String> clocks(String name) {
    Set<String> topics = new TreeSet<>();
    Set<String> seen = new HashSet<>();
    for (Deque<String> open = new ArrayDeque<>(List.of(name)); !open.isEmpty(); ) {
      String next = open.pop();
      Step step = pipeline.table(next).step();
      if (step instanceof KafkaTable topic && topic.time() != null && !pipeline.ends(next)) {
        topics.add(next);
      } else if (seen.add(next)) {
        open.addAll(step instanceof Step.Join join ? List.of(join.left()) : step.inputs());
      }
    }
    return topics;
  }
}
