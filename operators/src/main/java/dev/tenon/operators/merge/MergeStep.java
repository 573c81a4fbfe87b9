package dev.tenon.operators.merge;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.plan.BatchContext;
import dev.tenon.operators.plan.BatchForm;
import dev.tenon.operators.plan.ColumnNeeds;
import dev.tenon.operators.plan.LiveContext;
import dev.tenon.operators.plan.LiveForm;
import dev.tenon.operators.plan.Recall;
import dev.tenon.operators.plan.Step;
import dev.tenon.operators.plan.StoredIdentity;
import dev.tenon.operators.plan.TimeUse;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.spec.Merge;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A join of many tables on a key that is unique in each. */
public record MergeStep(List<String> inputs, Merge spec) implements Step {
  @Override
  public @Nullable ZoneId zone() {
    return spec.zone();
  }

  @Override
  public boolean makesTypedColumns() {
    return false;
  }

  @Override
  public Reading reading() {
    return Reading.EACH_FILE;
  }

  @Override
  public Unmatched unmatched() {
    return Unmatched.NONE;
  }

  @Override
  public TimeUse timeUse() {
    return TimeUse.passesOn(List.of());
  }

  @Override
  public void identify(StoredIdentity identity) {
    identity.add("on", spec.key());
    identity.add("how", Choices.spell(spec.how()));
  }

  @Override
  public List<ColumnNeeds> needs(ColumnNeeds result, Supplier<ColumnNeeds> typed) {
    return Collections.nCopies(inputs.size(), result.andWithoutEndings().andTyped(spec.key()));
  }

  @Override
  public BatchForm batch(BatchContext context) {
    List<Scan> scans = context.scans();
    Optional<BatchTable> inOrder =
        scans.isEmpty()
            ? Optional.empty()
            : Merges.inOrder(context.env(), context.name(), scans, spec);
    if (inOrder.isPresent()) {
      return described(
          inOrder.get(),
          scans.stream().map(Scan::input).toList(),
          "the inputs look to be in key order, so each task reads one range of them side by side");
    }
    BatchInputs many = context.inputs();
    return described(
        Merges.merge(context.name(), many, spec),
        many.inputs(),
        "each row is shuffled once and sorted, spilling to disk");
  }

  private BatchForm described(BatchTable merged, List<BatchInputs.Input> inputs, String method) {
    List<String> lines = new ArrayList<>(List.of(describe() + ", smallest first; " + method));
    lines.addAll(MergeTree.smallestFirst(inputs, spec.how()).draw());
    return new BatchForm(merged, lines);
  }

  @Override
  public LiveForm live(LiveContext context) {
    return new LiveForm(
        LiveMerge.of(context.step(), context.inputs(), spec),
        Recall.FROM_STATE,
        describe()
            + ", as a balanced tree of views; state: the current rows of each input, once for each level");
  }

  private String describe() {
    return "%s merge on %s".formatted(Choices.spell(spec.how()), String.join(", ", spec.key()));
  }
}
