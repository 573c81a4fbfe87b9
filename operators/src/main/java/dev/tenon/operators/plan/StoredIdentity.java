package dev.tenon.operators.plan;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What about a table its stored state depends on, by what a user calls it. Checkpoints hold these
 * texts, so they must not change between releases, and a new option is left out while it has its
 * default. What is never added may be edited freely.
 */
public final class StoredIdentity {
  private final Map<String, String> aspects = new LinkedHashMap<>();

  /** Null and an empty list are left out. */
  public void add(String aspect, @Nullable Object value) {
    if (value != null && !List.of().equals(value)) {
      aspects.put(aspect, value.toString());
    }
  }

  public Map<String, String> aspects() {
    return aspects;
  }
}
