package dev.tenon.jobs.recovery;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.connector.JobOutline;
import dev.tenon.operators.plan.Recall;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Works out what becomes of each part of a job whose pipeline has changed. An edit flows down to
 * the parts that are made from the edited one, and their need for rows flows back up.
 */
public final class EditAnalysis {
  public static final String START_OVER =
      "run with --fresh --reset-outputs to start again from the inputs";

  /** Aspects of a table's result, on which the state of its own step does not depend. */
  private static final Set<String> OF_RESULT = Set.of("where", "select", "columns", "time");

  /** Aspects by which consumers store a table's rows. */
  private static final Set<String> OF_LAYOUT = Set.of("columns", "key", "time", "spelling");

  /** Aspects that decide which records a log is, or which rows a step without state passes on. */
  private static final Set<String> OF_ORIGIN = Set.of("topic", "start", "key", "inputs");

  /** Aspects that change what the rows of a step by time hold, but not when they go out. */
  private static final Set<String> OF_CONTENT = Set.of("aggregate", "how");

  /** What becomes of a part. Any but the first two alters its rows. */
  public enum Fate {
    RESUMED,
    /** A file has other rows, and sends the differences as changes. */
    UPDATED,
    /** It keeps its state, and its later rows follow the edit. */
    EDITED,
    /** Its state is made again from its inputs, and a log goes on where it was. */
    REFILLED,
    /** It starts over, without state. */
    REBUILT,
    ADDED;

    public boolean altersRows() {
      return compareTo(EDITED) >= 0;
    }

    public boolean startsOver() {
      return compareTo(REBUILT) >= 0;
    }
  }

  /**
   * A part's fate, and the edit or event that it goes back to.
   *
   * @param aspects those of its own definition that have changed
   */
  public record Verdict(Fate fate, String cause, Set<String> aspects) {}

  private final Map<String, JobOutline.Part> planned = new LinkedHashMap<>();
  private final Lineage before;
  private final StoredFacts facts;
  private final Map<String, String> doomed = new HashMap<>();
  private final Map<String, Verdict> verdicts = new HashMap<>();
  private final Set<String> recalled = new HashSet<>();
  private final Set<String> recalledInFull = new HashSet<>();
  private final Set<String> replayed = new HashSet<>();
  private boolean outdated;

  /** Takes the lineage of the stored state, which has no parts at first start. */
  EditAnalysis(List<JobOutline.Part> parts, Lineage before, StoredFacts facts) {
    this.before = before;
    this.facts = facts;
    for (JobOutline.Part part : parts) {
      planned.put(part.name(), part);
      String doubt = before.parts().containsKey(part.name()) ? facts.doubt(part) : null;
      if (doubt != null) {
        doomed.put(part.name(), doubt);
      }
    }
  }

  /**
   * Judges every part. The outputs may then ask for rows; if that makes a part start over, all is
   * judged again.
   */
  void settle(Runnable outputs) {
    do {
      outdated = false;
      recalled.clear();
      recalledInFull.clear();
      replayed.clear();
      planned.values().forEach(part -> verdicts.put(part.name(), judge(part)));
      planned.values().forEach(this::recallInputs);
      outputs.run();
    } while (outdated);
  }

  public Verdict verdict(String part) {
    return requireNonNull(verdicts.get(part));
  }

  private Verdict judge(JobOutline.Part part) {
    String name = part.name();
    Lineage.Part old = before.parts().get(name);
    if (old == null) {
      return new Verdict(Fate.ADDED, name + " is new", OF_LAYOUT);
    }
    List<Lineage.Difference> differences =
        before.differences(old.definition(), part.definition()).stream()
            .filter(difference -> !difference.aspect().equals(JobOutline.DIGEST))
            .toList();
    Set<String> aspects =
        differences.stream().map(Lineage.Difference::aspect).collect(Collectors.toSet());
    if (doomed.containsKey(name)) {
      return new Verdict(Fate.REBUILT, doomed.get(name), aspects);
    }
    List<Verdict> inputs = part.inputs().stream().map(this::verdict).toList();
    Fate fate = inputs.isEmpty() ? ofSource(part, aspects) : ofStep(part, aspects, inputs);
    if (fate == Fate.REFILLED && facts.isLoading(name)) {
      return new Verdict(Fate.REBUILT, stillLoading(name), aspects);
    }
    String cause =
        differences.stream()
            .findFirst()
            .map(difference -> difference.describe(name))
            .or(() -> inputs.stream().max((a, b) -> a.fate.compareTo(b.fate)).map(Verdict::cause))
            .orElse("the rows of " + name + " changed");
    return new Verdict(fate, cause, aspects);
  }

  private Fate ofSource(JobOutline.Part part, Set<String> aspects) {
    if (aspects.isEmpty()) {
      boolean updatable = part.staged() != null && part.staged().hasCurrentRows();
      return !facts.hasOtherRows(part) ? Fate.RESUMED : updatable ? Fate.UPDATED : Fate.REBUILT;
    }
    boolean goesOn =
        part.recall() == Recall.READS_AGAIN
            && part.staged() == null
            && !part.changing()
            && Collections.disjoint(aspects, OF_ORIGIN);
    return goesOn ? Fate.EDITED : Fate.REBUILT;
  }

  private Fate ofStep(JobOutline.Part part, Set<String> aspects, List<Verdict> inputs) {
    Set<String> own = new HashSet<>(aspects);
    own.removeAll(OF_RESULT);
    boolean inputsAltered = inputs.stream().anyMatch(input -> input.fate.altersRows());
    Fate kept = aspects.isEmpty() && !inputsAltered ? Fate.RESUMED : Fate.EDITED;
    if (part.changing()) {
      return own.isEmpty() && !inputsAltered ? kept : Fate.REBUILT;
    }
    boolean movesOrigin = !Collections.disjoint(own, OF_ORIGIN);
    boolean firstStartsOver = inputs.get(0).fate.startsOver();
    boolean staleRows = part.inputs().stream().anyMatch(this::outdatesStoredRows);
    return switch (part.recall()) {
      case FROM_INPUTS ->
          movesOrigin || inputs.stream().anyMatch(input -> input.fate.startsOver())
              ? Fate.REBUILT
              : kept;
      case FROM_FIRST_INPUT -> {
        if (movesOrigin || firstStartsOver) {
          yield Fate.REBUILT;
        }
        if (!own.isEmpty() || staleRows) {
          yield Fate.REFILLED;
        }
        // The log's next rows must not overtake the changes of a file that was replaced.
        boolean replaced = part.inputs().stream().anyMatch(this::isReplacedFile);
        yield !replaced ? kept : facts.isLoading(part.name()) ? Fate.EDITED : Fate.REFILLED;
      }
      case REPLAYS -> {
        if (firstStartsOver || !OF_CONTENT.containsAll(own)) {
          yield Fate.REBUILT;
        }
        yield !own.isEmpty() || staleRows ? Fate.REFILLED : kept;
      }
      case NEVER, READS_AGAIN, FROM_STATE -> !own.isEmpty() || staleRows ? Fate.REBUILT : kept;
    };
  }

  /** Whether the rows of a part that a consumer has in its state are of no more use. */
  private boolean outdatesStoredRows(String input) {
    Verdict verdict = verdict(input);
    return verdict.fate.startsOver()
        || (verdict.fate.altersRows() && part(input).changing())
        || !Collections.disjoint(verdict.aspects, OF_LAYOUT);
  }

  private boolean isReplacedFile(String input) {
    return verdict(input).fate == Fate.UPDATED
        && requireNonNull(part(input).staged()).refresh() == null;
  }

  private void recallInputs(JobOutline.Part part) {
    Verdict verdict = verdict(part.name());
    List<String> inputs = part.inputs();
    if (verdict.fate.startsOver()) {
      inputs.forEach(input -> recall(input, verdict.cause));
    } else if (verdict.fate == Fate.REFILLED) {
      inputs.subList(1, inputs.size()).forEach(input -> recall(input, verdict.cause));
      if (part.recall() == Recall.REPLAYS) {
        // A join needs only its newest left rows, since the others have gone out.
        recall(inputs.get(0), verdict.cause, inputs.size() == 1 ? recalledInFull : recalled);
      }
    }
  }

  /** Has a part give all its rows to a consumer that is born in this generation. */
  public void recall(String name, String cause) {
    recall(name, cause, recalledInFull);
  }

  private void recall(String name, String cause, Set<String> extent) {
    JobOutline.Part part = part(name);
    if (verdict(name).fate.startsOver() || !extent.add(name)) {
      return;
    }
    List<String> inputs = part.inputs();
    switch (part.recall()) {
      case READS_AGAIN, FROM_STATE -> {}
      case FROM_INPUTS -> inputs.forEach(input -> recall(input, cause, extent));
      case FROM_FIRST_INPUT -> recall(inputs.get(0), cause, extent);
      case REPLAYS -> {
        if (facts.isLoading(name)) {
          doom(name, stillLoading(name));
        }
        replayed.add(name);
        recall(inputs.get(0), cause, inputs.size() == 1 ? recalledInFull : extent);
        inputs.subList(1, inputs.size()).forEach(input -> recall(input, cause));
      }
      case NEVER -> doom(name, "%s, and %s has not kept its rows".formatted(cause, name));
    }
  }

  private void doom(String name, String cause) {
    outdated |= doomed.putIfAbsent(name, cause) == null;
  }

  private static String stillLoading(String part) {
    return part + " was still loading when the job stopped, and has to load again";
  }

  /** Whether an old part must give its rows again. */
  public boolean resends(String part) {
    return recalled.contains(part) || recalledInFull.contains(part);
  }

  /** Whether that must be all the rows that it ever had. */
  public boolean resendsInFull(String part) {
    return recalledInFull.contains(part);
  }

  /** A part as the new job has it, but for what it reads. */
  Lineage.Part lineage(JobOutline.Part part, int generation) {
    String name = part.name();
    Lineage.Part old = before.parts().get(name);
    Fate fate = verdict(name).fate;
    if (old == null || fate == Fate.REBUILT) {
      int rebuilt = old == null ? 0 : generation;
      return new Lineage.Part(
          part.definition(), generation, generation, rebuilt, 0, 0, null, List.of());
    }
    // A replay keeps its uids, since the old state says which rows have gone out.
    boolean replays =
        replayed.contains(name) || (fate == Fate.REFILLED && part.recall() == Recall.REPLAYS);
    boolean dropsState = fate == Fate.REFILLED && !replays;
    return new Lineage.Part(
        part.definition(),
        replays || dropsState ? generation : old.born(),
        resends(name) ? generation : old.resend(),
        dropsState ? generation : old.rebuilt(),
        replays ? generation : old.replayed(),
        fate.altersRows() ? generation : old.edited(),
        old.topicId(),
        old.firsts());
  }

  private JobOutline.Part part(String name) {
    return requireNonNull(planned.get(name));
  }
}
