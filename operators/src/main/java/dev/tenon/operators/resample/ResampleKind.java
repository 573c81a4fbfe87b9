package dev.tenon.operators.resample;

import dev.tenon.operators.plan.Step;
import dev.tenon.operators.plan.StepKind;
import dev.tenon.schemas.spec.BucketLength;
import dev.tenon.schemas.spec.Durations;
import dev.tenon.schemas.spec.Resample;
import dev.tenon.schemas.syntax.AggregateKeys;
import dev.tenon.schemas.syntax.OptionKey;
import dev.tenon.schemas.syntax.Section;
import dev.tenon.schemas.syntax.TimeKeys;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys and flags of {@code resample}. */
public final class ResampleKind implements StepKind {
  @Override
  public String name() {
    return "resample";
  }

  @Override
  public String summary() {
    return "Aggregate rows by bucket of time.";
  }

  @Override
  public String example() {
    return "trades.csv --on time --every 1min --by ticker --aggregate 'volume=sum(quantity)'";
  }

  @Override
  public Arity arity() {
    return Arity.ONE;
  }

  @Override
  public List<OptionKey> flags() {
    return List.of(
        OptionKey.text("on", "TIME", "The time column."),
        OptionKey.text(
            "every",
            "15min",
            "The length of a bucket: a duration, or days, weeks, months, quarters or years as in 1d, 2w, 1mo, 1q, 1y."),
        OptionKey.names("by", "K", "Columns to group by."),
        AggregateKeys.AGGREGATE,
        OptionKey.text("closed", "left|right", "The edge that belongs to a bucket. Default: left."),
        OptionKey.text("label", "left|right", "The edge that names a bucket. Default: left."),
        OptionKey.text("origin", "TIME", "A time at which a bucket starts. Default: epoch."),
        OptionKey.text("offset", "DURATION", "Moves every edge."));
  }

  @Override
  public Step read(List<String> inputs, Section keys, @Nullable ZoneId zone) {
    return new ResampleStep(inputs, spec(keys, zone));
  }

  private static Resample spec(Section keys, @Nullable ZoneId zone) {
    String origin =
        keys.optional("origin", text -> text.equalsIgnoreCase("epoch") ? "" : TimeKeys.time(text))
            .filter(text -> !text.isEmpty())
            .orElse(null);
    Duration offset =
        keys.optional(
                "offset",
                text ->
                    text.startsWith("-")
                        ? Durations.parse(text.substring(1)).negated()
                        : Durations.parse(text))
            .orElse(Duration.ZERO);
    return new Resample(
        keys.text("on"),
        keys.required("every", BucketLength::parse),
        keys.names("by"),
        AggregateKeys.read(keys),
        keys.choice("closed", Resample.Edge.LEFT),
        keys.choice("label", Resample.Edge.LEFT),
        origin,
        offset,
        zone);
  }
}
