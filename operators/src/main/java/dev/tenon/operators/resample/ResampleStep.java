package dev.tenon.operators.resample;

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
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.Aggregate;
import dev.tenon.schemas.spec.BucketLength;
import dev.tenon.schemas.spec.Durations;
import dev.tenon.schemas.spec.Resample;
import dev.tenon.schemas.text.Typing;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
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
    return context.scans().stream()
        .findFirst()
        .flatMap(scan -> Resampling.inOrder(context.env(), context.name(), scan, spec))
        .orElseGet(
            () ->
                new BatchForm(
                    Resampling.batch(context.name(), context.input(0), spec),
                    Resampling.describeBatch(spec)));
  }

  @Override
  public LiveForm live(LiveContext context) {
    LiveTable input = context.input(0);
    TableSchema schema = input.schema();
    ZoneId calendar =
        Buckets.calendarZone(schema.column(schema.position(spec.on(), "resample on")), spec);
    Resample bars = spec;
    Map<String, String> aspects = Map.of();
    if (!calendar.equals(ZoneOffset.UTC)) {
      if (!context.resumesEarlierForm()) {
        aspects =
            Map.of(
                "calendar",
                spec.every() instanceof BucketLength.Calendar ? calendar.getId() : "none");
      } else if (spec.every() instanceof BucketLength.Calendar days) {
        bars = spec.every(new BucketLength.Fixed(Duration.ofDays(days.count())));
        context.warn(
            "%s keeps the days of 24 hours with which Tenon 0.1.0 started it; they follow the calendar of %s once it is edited or started afresh"
                .formatted(context.step().name(), calendar));
      }
    }
    return new LiveForm(
        Resampling.live(context.step(), input, bars),
        Recall.REPLAYS,
        Resampling.describeLive(bars),
        Map.of(),
        aspects);
  }
}
