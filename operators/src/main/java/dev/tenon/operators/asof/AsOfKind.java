package dev.tenon.operators.asof;

import dev.tenon.operators.plan.Step;
import dev.tenon.operators.plan.StepKind;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.JoinColumns;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.spec.Offset;
import dev.tenon.schemas.spec.Tolerance;
import dev.tenon.schemas.syntax.JoinKeys;
import dev.tenon.schemas.syntax.OptionKey;
import dev.tenon.schemas.syntax.OptionValue;
import dev.tenon.schemas.syntax.Section;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys and flags of {@code asof}. */
public final class AsOfKind implements StepKind {
  private static final List<OptionKey> OPTIONS =
      Stream.concat(
              JoinKeys.COLUMNS.stream(),
              Stream.of(
                  OptionKey.text(
                      "direction",
                      "backward|forward|nearest",
                      "Where to look for the match. Default: backward."),
                  OptionKey.text(
                      "tolerance", "2ms", "How far away a match may be: a duration, or a number."),
                  OptionKey.toggle(
                      "no-exact-matches",
                      "Pass over right rows that have the left row's own time."),
                  OptionKey.names(
                      "horizons",
                      "OFFSET",
                      "Find one match for each offset from the left time, as in --horizons=-3s,0s,1min."),
                  OptionKey.text(
                      "until",
                      "COL",
                      "The right's column of the times at which its rows cease to hold."),
                  OptionKey.text(
                      "known-at",
                      "COL",
                      "The right's column of the times from which its rows count."),
                  OptionKey.text(
                      "how",
                      "left|inner",
                      "Whether to keep left rows without a match. Default: left."),
                  OptionKey.text(
                      "matched-time", "NAME", "Add the right row's time as a last column."),
                  JoinKeys.SUFFIX))
          .toList();

  /** The keys of an entry in a list of right tables. */
  private static final List<OptionKey> RIGHT =
      Stream.concat(Stream.of(OptionKey.text("table", "TABLE", "A right table.")), OPTIONS.stream())
          .toList();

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
    return Arity.TWO_OR_MORE;
  }

  @Override
  public List<OptionKey> flags() {
    return OPTIONS;
  }

  @Override
  public List<OptionKey> pipelineKeys() {
    return List.of(
        OptionKey.text("left", "TABLE", "The left table."),
        new OptionKey(
            "right",
            OptionKey.Shape.NAMES_OR_SECTIONS,
            "TABLE",
            "The right table, or a list of them, each with its own options.",
            RIGHT),
        OptionKey.toggle(
            "early", "On topics, send each left row at once, and again if its match changes."),
        OptionKey.names("key", "COL", "With early: left columns that are unique."));
  }

  @Override
  public List<OptionValue.Scalar> mentions(Section keys) {
    if (keys.value("right").list().isEmpty()) {
      throw keys.refusal("right names no table");
    }
    return Stream.concat(
            Stream.of(keys.value("left")),
            keys.value("right").list().stream().map(right -> entry(right).value("table")))
        .map(OptionValue::scalar)
        .toList();
  }

  /** A table's name stands for an entry without options. */
  private static Section entry(OptionValue right) {
    return new Section(
        right instanceof OptionValue.Scalar
            ? new OptionValue.Entries(
                List.of(new OptionValue.Entry("table", right.place(), right)), right.place())
            : right,
        RIGHT);
  }

  @Override
  public Step read(List<String> inputs, Section keys, @Nullable ZoneId zone) {
    if (keys.isOn("early") != keys.has("key")) {
      throw keys.refusal(
          keys.has("key")
              ? "key is only for a join with early: true"
              : "early needs a key: the left's unique columns, as in key: [id]");
    }
    if (!keys.has("right") && inputs.size() > 2) {
      AsOf spec = spec(keys, zone);
      return new AsOfStep(
          inputs,
          inputs.stream().skip(1).map(path -> spec.suffix("_" + stem(path))).toList(),
          true);
    }
    if (!keys.has("right") || keys.value("right") instanceof OptionValue.Scalar) {
      return new AsOfStep(inputs, spec(keys, zone));
    }
    List<AsOf> specs =
        keys.value("right").list().stream()
            .map(right -> spec(entry(right).over(keys), zone))
            .toList();
    return new AsOfStep(inputs, specs, true);
  }

  /** A command's tables are named by their paths. */
  private static String stem(String path) {
    return path.replaceFirst("/+$", "").replaceFirst(".*/", "").replaceFirst("(?<=.)\\..*", "");
  }

  private static AsOf spec(Section keys, @Nullable ZoneId zone) {
    JoinColumns columns = JoinKeys.columns(keys, zone);
    return keys.placed(
        () ->
            new AsOf(
                columns,
                keys.choice("direction", AsOf.Direction.BACKWARD),
                keys.optional("tolerance", Tolerance::parse).orElse(null),
                !keys.isOn("no-exact-matches"),
                JoinKeys.how(keys, JoinKind.LEFT),
                keys.textOrNull("matched-time"),
                JoinKeys.suffix(keys),
                keys.items("horizons").stream().map(horizon -> horizon.as(Offset::parse)).toList(),
                keys.textOrNull("until"),
                keys.textOrNull("known-at"),
                keys.names("key")));
  }
}
