package dev.tenon.operators.resample;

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
import dev.tenon.schemas.spec.Aggregate;
import dev.tenon.schemas.spec.BucketLength;
import dev.tenon.schemas.spec.Durations;
import dev.tenon.schemas.spec.Resample;
import dev.tenon.schemas.text.Typing;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Aggregates of one table by bucket of time. */
public record ResampleStep(List<String> inputs, Resample spec) implements Step {
  @Override
  public @Nullable ZoneId zone() {
    return spec.zone();
  }

  @Override
  public boolean makesTypedColumns() {
    return true;
  }

  @Override
  public Reading reading() {
    return Reading.VERSIONS;
  }

  @Override
  public Unmatched unmatched() {
    return Unmatched.NONE;
  }

  @Override
  public TimeUse timeUse() {
    return TimeUse.waitsFor(inputs);
  }

  @Override
  public void identify(StoredIdentity identity) {
    identity.add("on", spec.on());
    identity.add("by", spec.by());
    identity.add(
        "every",
        spec.every() instanceof BucketLength.Fixed fixed
            ? Durations.print(fixed.duration())
            : spec.every());
    identity.add("closed", Choices.spell(spec.closed()));
    identity.add("label", Choices.spell(spec.label()));
    identity.add("origin", spec.origin());
    identity.add("offset", Durations.print(spec.offset()));
    identity.add("aggregate", spec.aggregates().stream().map(Aggregate::call).toList());
  }

  @Override
  public List<ColumnNeeds> needs(ColumnNeeds result, Supplier<ColumnNeeds> typed) {
    List<String> measured = spec.aggregates().stream().flatMap(a -> a.inputs().stream()).toList();
    return List.of(
        ColumnNeeds.of(measured, Typing.ALWAYS).andTimes(List.of(spec.on())).andTyped(spec.by()));
  }

  @Override
  public BatchForm batch(BatchContext context) {
    return new BatchForm(
        Resampling.batch(context.name(), context.input(0), spec), Resampling.describeBatch(spec));
  }

  @Override
  public LiveForm live(LiveContext context) {
    return new LiveForm(
        Resampling.live(context.step(), context.input(0), spec),
        Recall.REPLAYS,
        Resampling.describeLive(spec));
  }
}
