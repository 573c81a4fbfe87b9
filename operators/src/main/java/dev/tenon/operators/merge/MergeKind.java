package dev.tenon.operators.merge;

import dev.tenon.operators.plan.Step;
import dev.tenon.operators.plan.StepKind;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.spec.Merge;
import dev.tenon.schemas.syntax.JoinKeys;
import dev.tenon.schemas.syntax.OptionKey;
import dev.tenon.schemas.syntax.Section;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys and flags of {@code merge}. */
public final class MergeKind implements StepKind {

  @Override
  public String name() {
    return "merge";
  }

  @Override
  public String summary() {
    return "Join many inputs on a key that is unique in each.";
  }

  @Override
  public String example() {
    return "'features/*.csv' --on id -o wide.parquet";
  }

  @Override
  public Arity arity() {
    return Arity.MANY;
  }

  @Override
  public List<OptionKey> flags() {
    return List.of(
        OptionKey.names("on", "K", "The key columns, unique in each input."),
        OptionKey.text(
            "how", "full|inner|outer", "Keep every key, or those in all inputs. Default: full."));
  }

  @Override
  public Step read(List<String> inputs, Section keys, @Nullable ZoneId zone) {
    return new MergeStep(inputs, spec(keys, zone));
  }

  private static Merge spec(Section keys, @Nullable ZoneId zone) {
    if (keys.names("on").isEmpty()) {
      throw keys.refusal("a merge needs a key: give " + keys.spell("on"));
    }
    return new Merge(keys.names("on"), JoinKeys.how(keys, JoinKind.FULL), zone);
  }
}
