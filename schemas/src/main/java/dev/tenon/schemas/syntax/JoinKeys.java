package dev.tenon.schemas.syntax;

import dev.tenon.schemas.spec.JoinKind;
import java.util.List;
import java.util.Objects;

/** Reads the keys that all kinds of join have. */
public final class JoinKeys {
  public static final Key SUFFIX =
      Key.text("suffix", "TEXT", "Added to a right column whose name is taken. Default: _right.");

  private JoinKeys() {}

  /** As many columns of the left as of the right. */
  public record Sides(List<String> left, List<String> right) {}

  public static JoinKind how(Section keys, JoinKind fallback) {
    return keys.word("how", "").equals("outer") ? JoinKind.FULL : keys.choice("how", fallback);
  }

  public static String suffix(Section keys) {
    return Objects.toString(keys.textOrNull("suffix"), "_right");
  }

  /** Reads {@code on}, or else {@code left-on} and {@code right-on}. */
  public static Sides sides(Section keys, String both) {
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
