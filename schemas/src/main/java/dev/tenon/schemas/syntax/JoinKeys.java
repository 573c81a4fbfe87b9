package dev.tenon.schemas.syntax;

import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.JoinColumns;
import dev.tenon.schemas.spec.JoinKind;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the keys that all kinds of join have. */
public final class JoinKeys {
  public static final OptionKey SUFFIX =
      OptionKey.text(
          "suffix", "TEXT", "Added to a right column whose name is taken. Default: _right.");

  /** The keys that {@link #columns} reads. */
  public static final List<OptionKey> COLUMNS =
      List.of(
          OptionKey.names(
              "on",
              "TIME",
              "The time or numeric column, or a date and a time of day, if both sides name it alike."),
          OptionKey.names("left-on", "TIME", "The left's time column."),
          OptionKey.names("right-on", "TIME", "The right's time column."),
          OptionKey.names("by", "K", "Columns that must be equal, if both sides name them alike."),
          OptionKey.names("left-by", "K", "The left's by columns."),
          OptionKey.names("right-by", "K", "The right's by columns."));

  private JoinKeys() {}

  /** As many columns of the left as of the right. */
  public record Sides(List<String> left, List<String> right) {}

  public static JoinKind how(Section keys, JoinKind fallback) {
    return keys.word("how", "").equals("outer") ? JoinKind.FULL : keys.choice("how", fallback);
  }

  public static String suffix(Section keys) {
    return Objects.toString(keys.textOrNull("suffix"), AsOf.DEFAULT_SUFFIX);
  }

  /** Reads the time and the by columns of a join in time. */
  public static JoinColumns columns(Section keys, @Nullable ZoneId zone) {
    Sides on = ofAnyLength(keys, "on");
    if (on.left.isEmpty()) {
      throw keys.refusal(
          "this join needs a time column: give %s, or %s and %s"
              .formatted(keys.spell("on"), keys.spell("left-on"), keys.spell("right-on")));
    }
    Sides by = sides(keys, "by");
    return keys.placed(() -> new JoinColumns(on.left, on.right, by.left, by.right, zone));
  }

  /** Reads {@code on}, or else {@code left-on} and {@code right-on}. */
  public static Sides sides(Section keys, String both) {
    Sides sides = ofAnyLength(keys, both);
    if (sides.left.size() != sides.right.size()) {
      throw keys.refusal(
          "%s and %s must name as many columns"
              .formatted(keys.spell("left-" + both), keys.spell("right-" + both)));
    }
    return sides;
  }

  private static Sides ofAnyLength(Section keys, String both) {
    String left = "left-" + both;
    String right = "right-" + both;
    if (keys.has(left) != keys.has(right) || (keys.has(left) && keys.has(both))) {
      throw keys.refusal(
          "give either %s, or both %s and %s"
              .formatted(keys.spell(both), keys.spell(left), keys.spell(right)));
    }
    return keys.has(both)
        ? new Sides(keys.names(both), keys.names(both))
        : new Sides(keys.names(left), keys.names(right));
  }
}
