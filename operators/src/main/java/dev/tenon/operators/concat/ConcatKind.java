package dev.tenon.operators.concat;

import dev.tenon.operators.plan.Step;
import dev.tenon.operators.plan.StepKind;
import dev.tenon.schemas.spec.Concat;
import dev.tenon.schemas.syntax.OptionKey;
import dev.tenon.schemas.syntax.Section;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys and flags of {@code concat}. */
public final class ConcatKind implements StepKind {

  @Override
  public String name() {
    return "concat";
  }

  @Override
  public String summary() {
    return "Append inputs, lining their columns up by name.";
  }

  @Override
  public String example() {
    return "jan.csv feb.parquet --source-column month";
  }

  @Override
  public Arity arity() {
    return Arity.MANY;
  }

  @Override
  public List<OptionKey> flags() {
    return List.of(
        OptionKey.text(
            "columns", "outer|inner", "Keep every column, or those in all inputs. Default: outer."),
        OptionKey.toggle("distinct", "Keep only the first of equal rows."),
        OptionKey.text(
            "backfill",
            "null|typed",
            "What fills a missing column; typed gives 0, false or NaN. Default: null."),
        OptionKey.text("source-column", "NAME", "Add a last column that names each row's input."));
  }

  @Override
  public Step read(List<String> inputs, Section keys, @Nullable ZoneId zone) {
    return new ConcatStep(inputs, spec(keys, zone));
  }

  private static Concat spec(Section keys, @Nullable ZoneId zone) {
    return new Concat(
        keys.choice("columns", Concat.Columns.OUTER),
        keys.isOn("distinct"),
        keys.choice("backfill", Concat.Backfill.NULL),
        keys.textOrNull("source-column"),
        zone);
  }
}
