package dev.tenon.operators.resample;

import dev.tenon.operators.plan.Step;
import dev.tenon.operators.plan.StepKind;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Durations;
import dev.tenon.schemas.spec.Resample;
import dev.tenon.schemas.syntax.Key;
import dev.tenon.schemas.syntax.Section;
import dev.tenon.schemas.syntax.TimeKeys;
import java.time.Duration;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The keys and flags of {@code resample}. */
public final class ResampleKind implements StepKind {
  private static final Pattern AGGREGATE =
      Pattern.compile("\\s*(\\w+)\\s*\\(\\s*(?:`(.+)`|(.+?))\\s*\\)\\s*");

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
  public List<Key> flags() {
    return List.of(
        Key.text("on", "TIME", "The time column."),
        Key.text("every", "15min", "The length of a bucket."),
        Key.names("by", "K", "Columns to group by."),
        Key.of(
            "aggregate",
            Key.Shape.PAIRS,
            "NAME=mean(COL)",
            "Result columns: sum, mean, min, max, count, first or last of a column."),
        Key.text("closed", "left|right", "The edge that belongs to a bucket. Default: left."),
        Key.text("label", "left|right", "The edge that names a bucket. Default: left."),
        Key.text("origin", "TIME", "A time at which a bucket starts. Default: epoch."),
        Key.text("offset", "DURATION", "Moves every edge."));
  }

  @Override
  public Step read(List<String> inputs, Section keys, @Nullable ZoneId zone) {
    return new ResampleStep(inputs, spec(keys, zone));
  }

  private static Resample spec(Section keys, @Nullable ZoneId zone) {
    List<Resample.Aggregate> aggregates =
        keys.value("aggregate").mapping().stream()
            .map(entry -> entry.value().scalar().as(text -> aggregate(entry.key(), text)))
            .toList();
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
        keys.required("every", TimeKeys::positive),
        keys.names("by"),
        aggregates,
        keys.choice("closed", Resample.Edge.LEFT),
        keys.choice("label", Resample.Edge.LEFT),
        origin,
        offset,
        zone);
  }

  private static Resample.Aggregate aggregate(String name, String text) {
    Matcher call = AGGREGATE.matcher(text);
    if (!call.matches()) {
      throw new UserException(UserException.quote(text) + " is not an aggregate")
          .hint("write one such as mean(px)");
    }
    Resample.Statistic statistic =
        Choices.pick("an aggregate", call.group(1), EnumSet.allOf(Resample.Statistic.class));
    boolean rows = statistic == Resample.Statistic.COUNT && "*".equals(call.group(3));
    return new Resample.Aggregate(
        name, statistic, rows ? null : Objects.toString(call.group(2), call.group(3)));
  }
}
