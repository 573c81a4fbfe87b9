package dev.tenon.operators.window;

import dev.tenon.operators.plan.Step;
import dev.tenon.operators.plan.StepKind;
import dev.tenon.schemas.spec.JoinColumns;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.spec.Offset;
import dev.tenon.schemas.spec.Window;
import dev.tenon.schemas.syntax.AggregateKeys;
import dev.tenon.schemas.syntax.JoinKeys;
import dev.tenon.schemas.syntax.OptionKey;
import dev.tenon.schemas.syntax.Section;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys and flags of {@code window}. */
public final class WindowKind implements StepKind {
  @Override
  public String name() {
    return "window";
  }

  @Override
  public String summary() {
    return "Join each left row to the right rows in a window of time around it, or to their aggregates.";
  }

  @Override
  public String example() {
    return "orders.csv trades.csv --on time --by ticker --from=-5s --to 5s --aggregate 'vwap=wmean(px, size)'";
  }

  @Override
  public Arity arity() {
    return Arity.TWO;
  }

  @Override
  public List<OptionKey> flags() {
    return Stream.concat(
            JoinKeys.COLUMNS.stream(),
            Stream.of(
                OptionKey.text(
                    "from",
                    "OFFSET",
                    "Where the window starts, from the left time, as in --from=-5s. Default: 0."),
                OptionKey.text(
                    "to", "OFFSET", "Where it ends. Both ends are included. Default: 0."),
                AggregateKeys.AGGREGATE,
                OptionKey.toggle(
                    "prevailing",
                    "Also aggregate the last right row before the window, unless one is at its start."),
                OptionKey.text(
                    "how",
                    "left|inner|right|full|outer|semi|anti",
                    "Without aggregates, which rows to keep. Default: left."),
                JoinKeys.SUFFIX))
        .toList();
  }

  @Override
  public Step read(List<String> inputs, Section keys, @Nullable ZoneId zone) {
    JoinColumns columns = JoinKeys.columns(keys, zone);
    if (!keys.has("from") && !keys.has("to")) {
      throw keys.refusal(
          "a window needs its ends: give %s, %s or both"
              .formatted(keys.spell("from"), keys.spell("to")));
    }
    return new WindowStep(
        inputs,
        keys.placed(
            () ->
                new Window(
                    columns,
                    keys.optional("from", Offset::parse).orElse(Window.NOW),
                    keys.optional("to", Offset::parse).orElse(Window.NOW),
                    keys.has("aggregate") ? AggregateKeys.read(keys) : List.of(),
                    keys.isOn("prevailing"),
                    JoinKeys.how(keys, JoinKind.LEFT),
                    JoinKeys.suffix(keys))));
  }
}
