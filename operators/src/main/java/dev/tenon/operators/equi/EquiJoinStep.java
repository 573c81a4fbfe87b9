package dev.tenon.operators.equi;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.live.LiveResult;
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
import dev.tenon.operators.view.Views;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.EquiJoin;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An equi-join of the first input to the second. Over live tables it is a view or a log join. */
public record EquiJoinStep(List<String> inputs, EquiJoin spec) implements Step {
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
    return Reading.CURRENT_ROWS;
  }

  @Override
  public Unmatched unmatched() {
    return Unmatched.BOTH;
  }

  @Override
  public TimeUse timeUse() {
    return TimeUse.passesOn(inputs.subList(0, 1));
  }

  @Override
  public void identify(StoredIdentity identity) {
    identity.add("left-on", spec.leftOn());
    identity.add("right-on", spec.rightOn());
    identity.add("how", Choices.spell(spec.how()));
    identity.add("nulls-equal", spec.nullsEqual());
  }

  @Override
  public List<ColumnNeeds> needs(ColumnNeeds result, Supplier<ColumnNeeds> typed) {
    ColumnNeeds shown = result.andWithout(spec.suffix());
    ColumnNeeds ofRight = spec.how().hasRightColumns() ? shown : ColumnNeeds.NONE;
    return List.of(shown.andTyped(spec.leftOn()), ofRight.andTyped(spec.rightOn()));
  }

  @Override
  public BatchForm batch(BatchContext context) {
    if (!spec.conflation().isZero()) {
      context.warn(context.place() + ": conflate has no effect on tables that end");
    }
    Scan scan = context.firstAsScan().orElse(null);
    BatchTable left = scan == null ? context.input(0) : null;
    BatchTable right = context.input(1);
    return Optional.ofNullable(scan)
        .flatMap(rows -> EquiJoins.ofScan(context.name(), rows, right, spec))
        .orElseGet(
            () ->
                EquiJoins.join(
                    context.name(), left != null ? left : context.input(0), right, spec));
  }

  @Override
  public LiveForm live(LiveContext context) {
    LiveTable left = context.input(0);
    LiveTable right = context.input(1);
    if (context.isStaged(0) && !left.isChanging()) {
      throw new UserException(
              "cannot join %s, which ends, to the live table %s: its rows have no key by which to update them"
                  .formatted(left.name(), right.name()))
          .hint("give %s a key, or put it on the right".formatted(left.name()));
    }
    boolean toFile = context.isStaged(1);
    if (!toFile && !left.isChanging() && right.isChanging()) {
      right = context.lookupTable(0, 1);
    }
    LiveResult joined =
        toFile
            ? Views.joinFile(context.step(), left, right, spec)
            : Views.join(context.step(), left, right, spec);

    return new LiveForm(
        joined,
        left.isChanging() ? Recall.FROM_STATE : Recall.FROM_FIRST_INPUT,
        Views.describe(left, right, spec));
  }
}
