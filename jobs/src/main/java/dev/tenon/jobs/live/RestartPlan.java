package dev.tenon.jobs.live;

import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.sink.TopicOutput;
import dev.tenon.jobs.kafka.source.TopicExtent;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.plan.JobOutline;
import dev.tenon.operators.plan.Recall;
import dev.tenon.schemas.UserException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a start will do with each part and output. Making the plan changes nothing. */
final class RestartPlan {
  private final JobOutline outline;
  private final Lineage before;
  private final EditAnalysis edits;
  private final Map<String, OutputCheck.Decision> decisions = new LinkedHashMap<>();
  private final Map<String, TopicExtent> extents = new HashMap<>();
  private final Map<String, Lineage.Part> parts = new TreeMap<>();

  /** Refuses what cannot be done. */
  RestartPlan(JobOutline outline, Lineage.Setting setting, InputCheck inputs, OutputCheck outputs) {
    StoredState stored = outputs.origin().stored();
    this.outline = outline;
    this.before =
        stored == null
            ? new Lineage(Lineage.LAYOUT, 0, setting, Map.of(), Map.of())
            : stored.lineage();
    if (stored != null) {
      requireSameSetting(stored, setting);
    }
    edits = new EditAnalysis(outline.parts(), before, inputs);
    edits.settle(
        () ->
            outline
                .targets()
                .forEach(target -> decisions.put(target.topic(), outputs.decide(target, edits))));
    Map<String, TopicExtent> histories = new HashMap<>();
    for (JobOutline.Part part : outline.parts()) {
      JobOutline.Source source = part.source();
      TopicExtent extent = source == null ? TopicExtent.MISSING : inputs.look(part, source, edits);
      Lineage.Part planned = edits.lineage(part, generation());
      boolean startsOver = edits.verdict(part.name()).fate().startsOver();
      extents.put(part.name(), extent);
      histories.put(part.name(), extent.notBefore(planned.firsts()));
      parts.put(
          part.name(),
          planned.reading(extent.id(), startsOver ? extent.firsts() : planned.firsts()));
    }
    Pipeline pipeline = outputs.pipeline();
    ReplayCheck replays = new ReplayCheck(pipeline, inputs.clients(), inputs.topics(), histories);
    pipeline.tables().values().stream()
        .filter(table -> parts.containsKey(table.name()))
        .filter(
            table ->
                edits.verdict(table.name()).fate().startsOver()
                    || edits.resendsInFull(table.name()))
        .forEach(replays::require);
  }

  int generation() {
    return before.generation() + 1;
  }

  Map<String, Lineage.Part> parts() {
    return parts;
  }

  Map<String, TopicExtent> extents() {
    return extents;
  }

  OutputCheck.Decision decision(String topic) {
    return requireNonNull(decisions.get(topic));
  }

  /** A line for each table and output, and whether it is news to one who expects a plain resume. */
  record Line(String text, boolean isNews) {}

  List<Line> describe() {
    List<Line> lines = new ArrayList<>();
    outline.parts().stream()
        .filter(part -> JobOutline.isShown(part.name()))
        .forEach(part -> lines.add(describe(part)));
    before.parts().keySet().stream()
        .filter(name -> JobOutline.isShown(name) && !parts.containsKey(name))
        .forEach(name -> lines.add(new Line("drop the state of " + name, true)));
    outline.targets().stream()
        .filter(target -> target.kind() != TopicOutput.Kind.REJECTS)
        .forEach(target -> lines.add(describe(target.topic(), decision(target.topic()))));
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

  private static Line describe(String topic, OutputCheck.Decision decision) {
    String action =
        switch (decision.course()) {
          case APPEND -> decision.resumes() ? "go on writing topic %s" : "fill topic %s";
          case TRUNCATE -> "truncate topic %s and fill it again";
          case RECONCILE -> "send topic %s only the differences";
        };
    return new Line(
        action.formatted(topic) + (decision.warns() ? ": " + decision.cause() : ""),
        !decision.resumes() || decision.course() != TopicOutput.Course.APPEND || decision.warns());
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
