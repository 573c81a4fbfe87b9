package dev.tenon.jobs.live;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.plan.Outline;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.plan.Recall;
import dev.tenon.schemas.UserException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Works out what a changed pipeline asks of its parts, and refuses what stored state cannot follow.
 */
final class Edits {
  static final String START_OVER =
      "run with --fresh --reset-outputs to start again from the inputs";

  /** Aspects that release 0.1.0 did not store, so that their absence is no change. */
  private static final Set<String> UNRECORDED = Set.of("backfill");

  private final Map<String, Outline.Part> planned = new LinkedHashMap<>();
  private final Map<String, Lineage.Part> before;
  private final int generation;
  private final Set<String> resending = new HashSet<>();

  /** Takes the parts of the stored state, which are none at first start. */
  Edits(Outline outline, Map<String, Lineage.Part> before, int generation) {
    this.before = before;
    this.generation = generation;
    for (Outline.Part part : outline.parts()) {
      planned.put(part.name(), part);
      Lineage.Part old = before.get(part.name());
      if (old == null) {
        part.inputs().forEach(input -> recall(input, part.name(), part.place()));
      } else {
        difference(old.definition(), part.definition())
            .ifPresent(
                change -> {
                  throw new UserException("cannot resume %s: %s".formatted(part.name(), change))
                      .hint(
                          "undo the edit, or give the table a new name and output topic, or "
                              + START_OVER)
                      .at(part.place());
                });
      }
    }
  }

  /** Says how two definitions differ, if they do. */
  static Optional<String> difference(Map<String, String> old, Map<String, String> now) {
    return Stream.concat(now.keySet().stream(), old.keySet().stream())
        .filter(aspect -> old.containsKey(aspect) || !UNRECORDED.contains(aspect))
        .filter(aspect -> !Objects.equals(old.get(aspect), now.get(aspect)))
        .findFirst()
        .map(
            aspect ->
                "its %s changed from %s to %s"
                    .formatted(
                        aspect,
                        old.getOrDefault(aspect, "none"),
                        now.getOrDefault(aspect, "none")));
  }

  /** Has a part give all its rows to a consumer that starts in this generation. */
  void recall(String name, String consumer, String place) {
    Outline.Part part = requireNonNull(planned.get(name));
    if (!before.containsKey(name) || !resending.add(name)) {
      return;
    }
    if (part.recall() == Recall.NEVER) {
      throw new UserException(
              "cannot add %s: it needs the rows that %s has made so far, and those are not kept"
                  .formatted(consumer, name))
          .hint("define %s again under a new name and use that, or %s".formatted(name, START_OVER))
          .at(place);
    }
    if (part.recall() == Recall.FROM_INPUTS) {
      part.inputs().forEach(input -> recall(input, consumer, place));
    }
  }

  /** Whether an old part must give its rows again. */
  boolean resends(String part) {
    return resending.contains(part);
  }

  LiveStep step(String part) {
    Lineage.Part old = before.get(part);
    return old == null
        ? new LiveStep(part, generation, generation)
        : new LiveStep(part, old.born(), resends(part) ? generation : old.resend());
  }
}
