package dev.tenon.jobs.pipeline.syntax;

import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.Concat;
import dev.tenon.schemas.spec.Durations;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.spec.Merge;
import dev.tenon.schemas.spec.Resample;
import dev.tenon.schemas.spec.Tolerance;
import dev.tenon.schemas.text.TimeText;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the keys of each kind of step into its specification. */
final class StepSyntax {
  private static final Pattern AGGREGATE =
      Pattern.compile("\\s*(\\w+)\\s*\\(\\s*(?:`(.+)`|(.+?))\\s*\\)\\s*");

  private StepSyntax() {}

  static AsOf asOf(Section keys, @Nullable ZoneId zone) {
    Sides on = sides(keys, "on");
    if (on.left.size() != 1) {
      throw keys.refusal(
          "an as-of join needs one time column: give %s, or %s and %s"
              .formatted(keys.spell("on"), keys.spell("left-on"), keys.spell("right-on")));
    }
    Sides by = sides(keys, "by");
    return new AsOf(
        on.left.get(0),
        on.right.get(0),
        by.left,
        by.right,
        keys.choice("direction", AsOf.Direction.BACKWARD),
        keys.optional("tolerance", Tolerance::parse).orElse(null),
        !keys.isOn("no-exact-matches"),
        how(keys, JoinKind.LEFT),
        keys.textOrNull("matched-time"),
        suffix(keys),
        zone);
  }

  static EquiJoin join(Section keys, @Nullable ZoneId zone) {
    Sides on = sides(keys, "on");
    if (on.left.isEmpty()) {
      throw keys.refusal(
          "a join needs a key: give %s, or %s and %s"
              .formatted(keys.spell("on"), keys.spell("left-on"), keys.spell("right-on")));
    }
    EquiJoin.Cardinality cardinality =
        switch (keys.word("validate", "m:m")) {
          case "1:1" -> EquiJoin.Cardinality.ONE_TO_ONE;
          case "1:m" -> EquiJoin.Cardinality.ONE_TO_MANY;
          case "m:1" -> EquiJoin.Cardinality.MANY_TO_ONE;
          default -> EquiJoin.Cardinality.MANY_TO_MANY;
        };
    return new EquiJoin(
        on.left,
        on.right,
        how(keys, JoinKind.INNER),
        keys.isOn("nulls-equal"),
        cardinality,
        suffix(keys),
        zone,
        keys.optional("conflate", Durations::parse).orElse(Duration.ZERO));
  }

  static Merge merge(Section keys, @Nullable ZoneId zone) {
    if (keys.names("on").isEmpty()) {
      throw keys.refusal("a merge needs a key: give " + keys.spell("on"));
    }
    return new Merge(keys.names("on"), how(keys, JoinKind.FULL), zone);
  }

  static Concat concat(Section keys, @Nullable ZoneId zone) {
    return new Concat(
        keys.choice("columns", Concat.Columns.OUTER),
        keys.isOn("distinct"),
        keys.choice("backfill", Concat.Backfill.NULL),
        keys.textOrNull("source-column"),
        zone);
  }

  static Resample resample(Section keys, @Nullable ZoneId zone) {
    List<Resample.Aggregate> aggregates =
        keys.value("aggregate").mapping().stream()
            .map(entry -> entry.value().scalar().as(text -> aggregate(entry.key(), text)))
            .toList();
    String origin =
        keys.optional("origin", text -> text.equalsIgnoreCase("epoch") ? "" : time(text))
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
        keys.required("every", StepSyntax::positive),
        keys.names("by"),
        aggregates,
        keys.choice("closed", Resample.Edge.LEFT),
        keys.choice("label", Resample.Edge.LEFT),
        origin,
        offset,
        zone);
  }

  static Duration positive(String text) {
    Duration duration = Durations.parse(text);
    if (duration.isZero()) {
      throw new UserException("this duration must be longer than zero");
    }
    return duration;
  }

  /** The text itself, if it is a time. */
  static String time(String text) {
    TimeText.literal(text);
    return text;
  }

  static @Nullable ZoneId zone(Section keys) {
    return keys.optional(
            "timezone",
            text -> {
              try {
                return ZoneId.of(
                    ZoneId.getAvailableZoneIds().stream()
                        .filter(text::equalsIgnoreCase)
                        .findFirst()
                        .orElse(text));
              } catch (DateTimeException e) {
                throw new UserException("there is no time zone " + UserException.quote(text), e)
                    .hint("give a name such as Europe/London or UTC, or an offset such as +01:00");
              }
            })
        .orElse(null);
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

  private static JoinKind how(Section keys, JoinKind fallback) {
    return keys.word("how", "").equals("outer") ? JoinKind.FULL : keys.choice("how", fallback);
  }

  private static String suffix(Section keys) {
    return Objects.toString(keys.textOrNull("suffix"), "_right");
  }

  private record Sides(List<String> left, List<String> right) {}

  /** Reads {@code on}, or else {@code left-on} and {@code right-on}. */
  private static Sides sides(Section keys, String both) {
    String left = "left-" + both;
    String right = "right-" + both;
    if (keys.has(left) != keys.has(right) || (keys.has(left) && keys.has(both))) {
      throw keys.refusal(
          "give either %s, or both %s and %s"
              .formatted(keys.spell(both), keys.spell(left), keys.spell(right)));
    }
    Sides sides =
        keys.has(both)
            ? new Sides(keys.names(both), keys.names(both))
            : new Sides(keys.names(left), keys.names(right));
    if (sides.left.size() != sides.right.size()) {
      throw keys.refusal(
          "%s and %s must name as many columns".formatted(keys.spell(left), keys.spell(right)));
    }
    return sides;
  }
}
