package dev.tenon.schemas.spec;

import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A join of many inputs on a key that is unique in each.
 *
 * @param how {@link JoinKind#FULL} or {@link JoinKind#INNER}
 * @param zone where zoneless times are, when they are compared with instants
 */
public record Merge(List<String> key, JoinKind how, @Nullable ZoneId zone) implements Serializable {
  public Merge {
    key = List.copyOf(key);
    if (key.isEmpty()) {
      throw new UserException("a merge needs at least one key column");
    }
    if (how != JoinKind.FULL && how != JoinKind.INNER) {
      throw new UserException("a merge is full or inner, not " + Choices.spell(how));
    }
  }

  /** A full merge. */
  public static Merge on(String... columns) {
    return new Merge(List.of(columns), JoinKind.FULL, null);
  }

  public Merge how(JoinKind kind) {
    return new Merge(key, kind, zone);
  }

  public Merge zone(ZoneId id) {
    return new Merge(key, how, id);
  }
}
