package dev.tenon.schemas.text;

import dev.tenon.schemas.UserException;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A value that a message may have to name.
 *
 * @param at where it is, in terms that only the file's reader understands; earlier is smaller
 */
record Sighting(String value, long at) implements Serializable {
  static Sighting of(CharSequence value, long at) {
    return new Sighting(UserException.quote(value.toString()), at);
  }

  Sighting noting(String remark) {
    return new Sighting(value + ", " + remark, at);
  }

  static @Nullable Sighting earlier(@Nullable Sighting a, @Nullable Sighting b) {
    return a == null || (b != null && b.at < a.at) ? b : a;
  }

  static @Nullable Sighting before(@Nullable Sighting sighting, long at) {
    return sighting != null && sighting.at < at ? sighting : null;
  }
}
