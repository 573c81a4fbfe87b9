package dev.tenon.jobs.kafka.restart;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.CompactedHistory;
import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.TopicScan;
import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.kafka.source.ChangeBlock;
import dev.tenon.jobs.kafka.source.RowRecordHandler;
import dev.tenon.jobs.kafka.source.TopicExtent;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.operators.plan.Step;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.apache.flink.table.data.TimestampData;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Refuses to join old left rows by time to a topic that compaction has thinned out since then. They
 * would get a version other than that of their own time, or none.
 *
 * @param extents by table
 */
record ReplayCheck(
    Pipeline pipeline, KafkaClients clients, TopicAdmin topics, Map<String, TopicExtent> extents) {

  private enum Reach {
    FIRST,
    NEWEST
  }

  /** For a table that is about to be made from its inputs' history. */
  void require(TableDefinition table) {
    if (!(table.step() instanceof Step step)
        || !step.timeUse().waits()
        || step.reading() != Step.Reading.VERSIONS) {
      return;
    }
    String left = step.inputs().get(0);
    for (String right : timedTopics(step.inputs().subList(1, step.inputs().size()), any -> true)) {
      Optional<TimestampData> wholeFrom = wholeFrom(right);
      if (wholeFrom.isPresent() && (pipeline.ends(left) || startsBefore(left, wholeFrom.get()))) {
        throw new UserException(
                "cannot make %s from the old rows of %s: compaction has removed versions of %s from before %s"
                    .formatted(table.name(), left, right, wholeFrom.get()))
            .hint(
                "join only later rows, as with start: latest, or use a topic that is not compacted")
            .at(table.place());
      }
    }
  }

  private List<String> timedTopics(List<String> tables, Predicate<KafkaTable> wanted) {
    return pipeline.withInputs(tables).stream()
        .filter(
            table ->
                table.step() instanceof KafkaTable topic
                    && topic.time() != null
                    && wanted.test(topic))
        .map(TableDefinition::name)
        .filter(name -> extents.containsKey(name) && !pipeline.ends(name))
        .toList();
  }

  /** The newest time in the stretches from which records have been removed, if any have. */
  private Optional<TimestampData> wholeFrom(String table) {
    TopicExtent extent = requireNonNull(extents.get(table));
    List<TimestampData> newest = new ArrayList<>();
    for (int number = 0; number < extent.firsts().size(); number++) {
      TopicPartition partition = new TopicPartition(topic(table).topic(), number);
      long first = extent.firsts().get(number);
      Optional<CompactedHistory.Removal> removal =
          CompactedHistory.find(clients, topics, partition, first, extent.ends().get(number));
      if (removal.isPresent()) {
        time(table, partition, first, removal.get().cleanedUpTo(), Reach.NEWEST)
            .ifPresent(newest::add);
      }
    }
    return newest.stream().max(TimestampData::compareTo);
  }

  private boolean startsBefore(String left, TimestampData time) {
    for (String log : timedTopics(List.of(left), topic -> topic.key().isEmpty())) {
      TopicExtent extent = requireNonNull(extents.get(log));
      for (int number = 0; number < extent.firsts().size(); number++) {
        TopicPartition partition = new TopicPartition(topic(log).topic(), number);
        if (time(
                log, partition, extent.firsts().get(number), extent.ends().get(number), Reach.FIRST)
            .filter(first -> first.compareTo(time) < 0)
            .isPresent()) {
          return true;
        }
      }
    }
    return false;
  }

  /** The first or the newest time between two offsets. */
  private Optional<TimestampData> time(
      String table, TopicPartition partition, long start, long end, Reach reach) {
    RowRecordHandler intake = RowRecordHandler.of(table, topic(table), pipeline.live());
    AtomicReference<@Nullable TimestampData> newest = new AtomicReference<>();
    try (TopicScan scan = new TopicScan(clients)) {
      scan.read(
          partition,
          start,
          end,
          record -> {
            try {
              newest.set(intake.take(record, 0, true, newest.get(), new ChangeBlock(1)));
            } catch (UserException reject) {
              return true;
            } catch (IOException e) {
              throw new UserException(String.valueOf(e.getMessage()), e);
            }
            return newest.get() == null || reach == Reach.NEWEST;
          });
    }
    return Optional.ofNullable(newest.get());
  }

  private KafkaTable topic(String table) {
    return (KafkaTable) pipeline.table(table).step();
  }
}
