package dev.tenon.operators.group;

import dev.tenon.operators.aggregate.BatchAggregation;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.plan.BatchContext;
import dev.tenon.operators.plan.BatchForm;
import dev.tenon.operators.plan.ColumnNeeds;
import dev.tenon.operators.plan.LiveContext;
import dev.tenon.operators.plan.LiveForm;
import dev.tenon.operators.plan.Recall;
import dev.tenon.operators.plan.Step;
import dev.tenon.operators.plan.StoredIdentity;
import dev.tenon.operators.plan.TimeUse;
import dev.tenon.schemas.spec.Aggregate;
import dev.tenon.schemas.spec.Durations;
import dev.tenon.schemas.spec.Group;
import dev.tenon.schemas.text.Typing;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Aggregates of one table by group. */
public record GroupStep(List<String> inputs, Group spec, @Nullable ZoneId zone) implements Step {
  @Override
  public boolean makesTypedColumns() {
    return true;
  }

  @Override
  public Reading reading() {
    return Reading.CURRENT_ROWS;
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
    identity.add("by", spec.by());
    identity.add("aggregate", spec.aggregates().stream().map(Aggregate::call).toList());
    identity.add("order", spec.time());
  }

  @Override
  public List<ColumnNeeds> needs(ColumnNeeds result, Supplier<ColumnNeeds> typed) {
    List<String> measured = spec.aggregates().stream().flatMap(a -> a.inputs().stream()).toList();
    return List.of(
        ColumnNeeds.of(measured, Typing.ALWAYS)
            .andTyped(spec.by())
            .andTimes(Stream.ofNullable(spec.time()).toList()));
  }

  @Override
  public BatchForm batch(BatchContext context) {
    BatchTable input = context.input(0);
    return new BatchForm(
        BatchAggregation.run(
            context.name(), input, BoundGroup.of(context.name(), input.schema(), spec)),
        describe() + "; " + BatchAggregation.METHOD);
  }

  @Override
  public LiveForm live(LiveContext context) {
    LiveTable input = context.input(0);
    return new LiveForm(
        LiveGroup.of(context.step(), input, spec),
        Recall.FROM_STATE,
        describe()
            + (spec.conflation().isZero()
                ? ""
                : ", conflated to " + Durations.print(spec.conflation()))
            + "; state: one row for each group"
            + (input.isChanging()
                ? ", and the used columns of the current rows of " + input.name()
                : ""));
  }

  private String describe() {
    return spec.by().isEmpty() ? "group all rows" : "group by " + String.join(", ", spec.by());
  }
}
