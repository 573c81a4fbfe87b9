package dev.tenon.operators.plan;

import dev.tenon.schemas.syntax.OptionKey;
import dev.tenon.schemas.syntax.OptionValue;
import dev.tenon.schemas.syntax.Section;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How users write one kind of step: as a section of a pipeline file, and as a command over files.
 */
public interface StepKind {
  /** How a step names the tables that it reads. */
  enum Arity {
    ONE(OptionKey.text("from", "TABLE", "The table to read.")),
    TWO(
        OptionKey.text("left", "TABLE", "The left table."),
        OptionKey.text("right", "TABLE", "The right table.")),
    /** A left and any number of right tables. The kind has its own keys for them. */
    TWO_OR_MORE(),
    MANY(OptionKey.names("inputs", "TABLE", "The tables, in order."));

    @SuppressWarnings("ImmutableEnumChecker") // List.of
    private final List<OptionKey> keys;

    Arity(OptionKey... keys) {
      this.keys = List.of(keys);
    }
  }

  /** The name of the section and of the command. */
  String name();

  /** One sentence for the help. */
  String summary();

  /** The arguments of a typical command. */
  String example();

  Arity arity();

  /** The keys that are also flags. Every kind has {@code timezone} as well. */
  List<OptionKey> flags();

  /** The keys that only a pipeline file has. */
  default List<OptionKey> pipelineKeys() {
    return arity().keys;
  }

  /** Where a pipeline's section names the step's inputs, in order. */
  default List<OptionValue.Scalar> mentions(Section keys) {
    return arity() == Arity.MANY
        ? keys.value("inputs").list().stream().map(OptionValue::scalar).toList()
        : arity().keys.stream().map(key -> keys.value(key.name()).scalar()).toList();
  }

  /** The step that some keys describe. */
  Step read(List<String> inputs, Section keys, @Nullable ZoneId zone);
}
