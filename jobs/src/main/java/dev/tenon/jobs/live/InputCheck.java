package dev.tenon.jobs.live;

import dev.tenon.jobs.kafka.Topics;
import dev.tenon.jobs.kafka.source.LostInput;
import dev.tenon.jobs.kafka.source.TopicExtent;
import dev.tenon.jobs.plan.Outline;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.schemas.UserException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Looks at the topics that a job is about to read, and refuses those that lack what it needs. */
record InputCheck(Topics topics, Terminal terminal) {
  /**
   * What a part's topic holds now.
   *
   * @param old the part in the stored state, if it is there
   * @param readsAgain whether it must read its history for an added consumer
   */
  TopicExtent look(
      Outline.Part part, Outline.Source source, Lineage.@Nullable Part old, boolean readsAgain) {
    try {
      TopicExtent extent =
          TopicExtent.of(
              topics, source.topic(), old == null ? source.start() : null, source.zone());
      if (old != null && old.topicId() != null && !old.topicId().equals(extent.id())) {
        throw LostInput.replaced(part.name(), source.topic());
      }
      if (old != null && readsAgain) {
        requireHistory(part.name(), source.topic(), old.firsts(), extent.firsts());
      }
      if (extent.id() == null) {
        terminal.warn(
            "%s: there is no topic %s yet, so %s is empty until there is"
                .formatted(part.place(), source.topic(), part.name()));
      }
      return extent;
    } catch (UserException e) {
      throw e.at(part.place());
    }
  }

  private static void requireHistory(
      String table, String topic, List<Long> needed, List<Long> held) {
    for (int partition = 0; partition < held.size(); partition++) {
      long first = partition < needed.size() ? needed.get(partition) : 0;
      if (held.get(partition) > first) {
        throw new UserException(
                "what was added to the pipeline needs the history of %s, but topic %s, partition %d no longer holds offsets %d to %d"
                    .formatted(table, topic, partition, first, held.get(partition) - 1))
            .hint(
                "define the table again under a new name to use what is left, or "
                    + Edits.START_OVER);
      }
    }
  }
}
