package dev.tenon.jobs.recovery;

import dev.tenon.jobs.connector.JobOutline;
import dev.tenon.operators.plan.Recall;
import dev.tenon.schemas.UserException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a start will do with each part and output. Making the plan changes nothing. */
public final class RestartPlan {
  private final JobOutline outline;
  private final Lineage before;
  private final EditAnalysis edits;
  private final RestartCheck connector;
  private final Map<String, Lineage.Part> parts = new TreeMap<>();

  /** Refuses what cannot be done. */
  public RestartPlan(
      JobOutline outline,
      Lineage.Setting setting,
      @Nullable StoredState stored,
      Set<String> stagedFiles,
      RestartCheck connector) {
    this.outline = outline;
    this.connector = connector;
    this.before =
        stored == null
            ? new Lineage(Lineage.LAYOUT, 0, setting, Map.of(), Map.of())
            : stored.lineage();
    if (stored != null) {
      requireSameSetting(stored, setting);
    }
    edits =
        new EditAnalysis(outline.parts(), before, new StoredFacts(stored, stagedFiles, connector));
    edits.settle(() -> connector.decideOutputs(edits));
    for (JobOutline.Part part : outline.parts()) {
      parts.put(part.name(), connector.locate(part, edits.lineage(part, generation()), edits));
    }
    outline.parts().stream()
        .map(JobOutline.Part::name)
        .filter(name -> edits.verdict(name).fate().startsOver() || edits.resendsInFull(name))
        .forEach(connector::requireReplayable);
  }

  public int generation() {
    return before.generation() + 1;
  }

  public Map<String, Lineage.Part> parts() {
    return parts;
  }

  /** A line for each table and output, and whether it is news to one who expects a plain resume. */
  public record Line(String text, boolean isNews) {}

  public List<Line> describe() {
    List<Line> lines = new ArrayList<>();
    outline.parts().stream()
        .filter(part -> JobOutline.isShown(part.name()))
        .forEach(part -> lines.add(describe(part)));
    before.parts().keySet().stream()
        .filter(name -> JobOutline.isShown(name) && !parts.containsKey(name))
        .forEach(name -> lines.add(new Line("drop the state of " + name, true)));
    lines.addAll(connector.describeOutputs());
    return lines;
  }

  private Line describe(JobOutline.Part part) {
    String name = part.name();
    EditAnalysis.Verdict verdict = edits.verdict(name);
    String action =
        switch (verdict.fate()) {
          case RESUMED -> "resume %s";
          case UPDATED -> "send the differences of %s";
          case EDITED ->
              part.changing() ? "filter the stored rows of %s again" : "edit the later rows of %s";
          case REFILLED -> "refill the state of %s, and edit its later rows";
          case REBUILT -> "rebuild %s";
          case ADDED -> "add %s";
        };
    boolean hasCause =
        verdict.fate() != EditAnalysis.Fate.RESUMED && verdict.fate() != EditAnalysis.Fate.ADDED;
    boolean reads =
        edits.resends(name)
            && (part.recall() == Recall.READS_AGAIN || part.recall() == Recall.REPLAYS);
    return new Line(
        action.formatted(name)
            + (reads ? ", and go through its history again" : "")
            + (hasCause ? ": " + verdict.cause() : ""),
        verdict.fate() != EditAnalysis.Fate.RESUMED || reads);
  }

  private static void requireSameSetting(StoredState stored, Lineage.Setting now) {
    Lineage.Setting old = stored.lineage().setting();
    String change = null;
    if (!old.kafkaCluster().equals(now.kafkaCluster())) {
      change = "its offsets are those of another Kafka cluster";
    } else if (old.maxParallelism() != now.maxParallelism()) {
      change = "it was made with pipeline.max-parallelism " + old.maxParallelism();
    } else if (now.origin() == null && !old.backend().equals(now.backend())) {
      change =
          "it was made by the state backend %s, and only a canonical savepoint moves to another"
              .formatted(old.backend());
    }
    if (change != null) {
      throw new UserException(
              "cannot resume from the state in %s: %s".formatted(stored.path(), change))
          .hint("undo the change, or " + EditAnalysis.START_OVER);
    }
  }
}
