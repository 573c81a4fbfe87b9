package dev.tenon.operators.asof;

import dev.tenon.operators.live.LiveResult;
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
import dev.tenon.schemas.spec.AsOf;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An as-of join of the first input to the second. */
public record AsOfStep(List<String> inputs, AsOf spec) implements Step {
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
    return Reading.VERSIONS;
  }

  @Override
  public Unmatched unmatched() {
    return Unmatched.LEFT;
  }

  @Override
  public TimeUse timeUse() {
    return TimeUse.waitsFor(inputs).in(spec.zone());
  }

  @Override
  public void identify(StoredIdentity identity) {
    identity.add("left-on", spec.leftOn());
    identity.add("right-on", spec.rightOn());
    identity.add("left-by", spec.leftBy());
    identity.add("right-by", spec.rightBy());
    identity.add("direction", Choices.spell(spec.direction()));
    identity.add("tolerance", spec.tolerance());
    identity.add("exact matches", spec.exactMatches());
    identity.add("how", Choices.spell(spec.how()));
  }

  @Override
  public List<ColumnNeeds> needs(ColumnNeeds result, Supplier<ColumnNeeds> typed) {
    ColumnNeeds shown = result.andWithout(spec.suffix());
    return List.of(
        shown.andTyped(List.of(spec.leftOn())).andTyped(spec.leftBy()),
        shown.andTyped(List.of(spec.rightOn())).andTyped(spec.rightBy()));
  }

  @Override
  public BatchForm batch(BatchContext context) {
    return new BatchForm(
        AsOfJoins.batch(context.name(), context.input(0), context.input(1), spec),
        AsOfJoins.describeBatch(spec));
  }

  @Override
  public LiveForm live(LiveContext context) {
    LiveResult joined =
        AsOfJoins.live(
            context.step(),
            context.timedInput(0, spec.leftOn()),
            context.timedInput(1, spec.rightOn()),
            spec);
    return new LiveForm(joined, Recall.NEVER, AsOfJoins.describeLive(spec));
  }
}
