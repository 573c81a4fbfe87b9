package dev.tenon.operators.group;

import dev.tenon.operators.plan.Step;
import dev.tenon.operators.plan.StepKind;
import dev.tenon.schemas.spec.Durations;
import dev.tenon.schemas.spec.Group;
import dev.tenon.schemas.syntax.AggregateKeys;
import dev.tenon.schemas.syntax.OptionKey;
import dev.tenon.schemas.syntax.Section;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys and flags of {@code group}. */
public final class GroupKind implements StepKind {
  @Override
  public String name() {
    return "group";
  }

  @Override
  public String summary() {
    return "Aggregate rows by group.";
  }

  @Override
  public String example() {
    return "trades.csv --by ticker --aggregate 'vwap=wmean(price, quantity)'";
  }

  @Override
  public Arity arity() {
    return Arity.ONE;
  }

  @Override
  public List<OptionKey> flags() {
    return List.of(
        OptionKey.names("by", "K", "Columns to group by. Default: all rows are one group."),
        AggregateKeys.AGGREGATE,
        OptionKey.text(
            "time", "COLUMN", "Orders rows for first and last. Default: the table's time."));
  }

  @Override
  public List<OptionKey> pipelineKeys() {
    OptionKey conflate =
        OptionKey.text("conflate", "DURATION", "Update each group at most this often.");
    return Stream.concat(StepKind.super.pipelineKeys().stream(), Stream.of(conflate)).toList();
  }

  @Override
  public Step read(List<String> inputs, Section keys, @Nullable ZoneId zone) {
    Group spec =
        new Group(
            keys.names("by"),
            keys.has("aggregate") ? AggregateKeys.read(keys) : List.of(),
            keys.textOrNull("time"),
            keys.optional("conflate", Durations::parse).orElse(Duration.ZERO));
    return new GroupStep(inputs, spec, zone);
  }
}
