package dev.tenon.operators.asof;

import dev.tenon.operators.plan.Step;
import dev.tenon.operators.plan.StepKind;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.spec.Tolerance;
import dev.tenon.schemas.syntax.JoinKeys;
import dev.tenon.schemas.syntax.Key;
import dev.tenon.schemas.syntax.Section;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys and flags of {@code asof}. */
public final class AsOfKind implements StepKind {

  @Override
  public String name() {
    return "asof";
  }

  @Override
  public String summary() {
    return "Join each left row to the right row that is closest in time.";
  }

  @Override
  public String example() {
    return "trades.csv quotes.csv --on time --by ticker --tolerance 2s";
  }

  @Override
  public Arity arity() {
    return Arity.TWO;
  }

  @Override
  public List<Key> flags() {
    return List.of(
        Key.text("on", "TIME", "The time or numeric column, if both sides name it alike."),
        Key.text("left-on", "TIME", "The left's time column."),
        Key.text("right-on", "TIME", "The right's time column."),
        Key.names("by", "K", "Columns that must be equal, if both sides name them alike."),
        Key.names("left-by", "K", "The left's by columns."),
        Key.names("right-by", "K", "The right's by columns."),
        Key.text(
            "direction",
            "backward|forward|nearest",
            "Where to look for the match. Default: backward."),
        Key.text("tolerance", "2ms", "How far away a match may be: a duration, or a number."),
        Key.toggle("no-exact-matches", "Pass over right rows that have the left row's own time."),
        Key.text("how", "left|inner", "Whether to keep left rows without a match. Default: left."),
        Key.text("matched-time", "NAME", "Add the right row's time as a last column."),
        JoinKeys.SUFFIX);
  }

  @Override
  public Step read(List<String> inputs, Section keys, @Nullable ZoneId zone) {
    return new AsOfStep(inputs, spec(keys, zone));
  }

  private static AsOf spec(Section keys, @Nullable ZoneId zone) {
    JoinKeys.Sides on = JoinKeys.sides(keys, "on");
    if (on.left().size() != 1) {
      throw keys.refusal(
          "an as-of join needs one time column: give %s, or %s and %s"
              .formatted(keys.spell("on"), keys.spell("left-on"), keys.spell("right-on")));
    }
    JoinKeys.Sides by = JoinKeys.sides(keys, "by");
    return new AsOf(
        on.left().get(0),
        on.right().get(0),
        by.left(),
        by.right(),
        keys.choice("direction", AsOf.Direction.BACKWARD),
        keys.optional("tolerance", Tolerance::parse).orElse(null),
        !keys.isOn("no-exact-matches"),
        JoinKeys.how(keys, JoinKind.LEFT),
        keys.textOrNull("matched-time"),
        JoinKeys.suffix(keys),
        zone);
  }
}
