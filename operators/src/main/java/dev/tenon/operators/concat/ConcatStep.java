package dev.tenon.operators.concat;

import dev.tenon.operators.batch.BatchInputs;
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
import dev.tenon.schemas.layout.SchemaDrift;
import dev.tenon.schemas.spec.Concat;
import dev.tenon.schemas.text.Typing;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tables appended to each other by column name. */
public record ConcatStep(List<String> inputs, Concat spec) implements Step {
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
    return TimeUse.passesOn(inputs);
  }

  @Override
  public void identify(StoredIdentity identity) {
    identity.add("backfill", Choices.spell(spec.backfill()));
    identity.add("distinct", spec.distinct() ? true : null);
  }

  @Override
  public List<ColumnNeeds> needs(ColumnNeeds result, Supplier<ColumnNeeds> typed) {
    // Text that is appended to a column with a type must be checked against that type.
    ColumnNeeds needs = result.and(typed.get());
    boolean byValue = spec.distinct() || spec.backfill() == Concat.Backfill.TYPED;
    return Collections.nCopies(
        inputs.size(), byValue ? needs.and(ColumnNeeds.all(Typing.WHERE_CLEAR)) : needs);
  }

  @Override
  public BatchForm batch(BatchContext context) {
    BatchInputs many = context.inputs();
    return new BatchForm(
        Concats.concat(context.name(), many, spec, context::warn),
        List.of(
            "concat of %d inputs, %s"
                .formatted(
                    many.inputs().size(),
                    spec.distinct()
                        ? "shuffled to drop repeats; spills to disk"
                        : "streamed; holds no rows")),
        SchemaDrift.describe(many.schemas()));
  }

  @Override
  public LiveForm live(LiveContext context) {
    return new LiveForm(
        LiveConcat.of(context.step(), context.inputs(), spec),
        spec.distinct() ? Recall.NEVER : Recall.FROM_INPUTS,
        "concat of "
            + String.join(", ", inputs)
            + (spec.distinct() ? "; state: every distinct row, for good" : "; no state"));
  }
}
