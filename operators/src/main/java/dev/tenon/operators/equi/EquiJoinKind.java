package dev.tenon.operators.equi;

import dev.tenon.operators.plan.Step;
import dev.tenon.operators.plan.StepKind;
import dev.tenon.schemas.spec.Durations;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.syntax.JoinKeys;
import dev.tenon.schemas.syntax.OptionKey;
import dev.tenon.schemas.syntax.Section;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys and flags of {@code join}. */
public final class EquiJoinKind implements StepKind {

  @Override
  public String name() {
    return "join";
  }

  @Override
  public String summary() {
    return "Join two tables on equal keys.";
  }

  @Override
  public String example() {
    return "orders.csv customers.parquet --on customer_id --how left";
  }

  @Override
  public Arity arity() {
    return Arity.TWO;
  }

  @Override
  public List<OptionKey> flags() {
    return List.of(
        OptionKey.names("on", "K", "The key columns, if both sides name them alike."),
        OptionKey.names("left-on", "K", "The left's key columns."),
        OptionKey.names("right-on", "K", "The right's key columns."),
        OptionKey.text(
            "how",
            "inner|left|right|full|outer|semi|anti",
            "Which rows to keep; outer means full. Default: inner."),
        OptionKey.toggle("nulls-equal", "Let a null key match a null key."),
        OptionKey.text(
            "validate", "1:1|1:m|m:1|m:m", "Refuse a key that repeats on a side marked 1."),
        JoinKeys.SUFFIX);
  }

  @Override
  public List<OptionKey> pipelineKeys() {
    OptionKey conflate =
        OptionKey.text(
            "conflate", "DURATION", "Send at most one update of a view's row in this time.");
    return Stream.concat(StepKind.super.pipelineKeys().stream(), Stream.of(conflate)).toList();
  }

  @Override
  public Step read(List<String> inputs, Section keys, @Nullable ZoneId zone) {
    return new EquiJoinStep(inputs, spec(keys, zone));
  }

  private static EquiJoin spec(Section keys, @Nullable ZoneId zone) {
    JoinKeys.Sides on = JoinKeys.sides(keys, "on");
    if (on.left().isEmpty()) {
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
        on.left(),
        on.right(),
        JoinKeys.how(keys, JoinKind.INNER),
        keys.isOn("nulls-equal"),
        cardinality,
        JoinKeys.suffix(keys),
        zone,
        keys.optional("conflate", Durations::parse).orElse(Duration.ZERO));
  }
}
