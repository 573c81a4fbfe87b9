package dev.tenon.schemas.text;

import dev.tenon.schemas.UserException;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A value that a message may have to name.
 *
 * @param at where it is, in terms that only the file's reader understands; earlier is smaller
 */
record SampleValue(String value, long at) implements Serializable {
  static SampleValue of(CharSequence value, long at) {
    return new SampleValue(UserException.quote(value.toString()), at);
  }

  SampleValue noting(String remark) {
    return new SampleValue(value + ", " + remark, at);
  }

  static @Nullable SampleValue earlier(@Nullable SampleValue a, @Nullable SampleValue b) {
    return a == null || (b != null && b.at < a.at) ? b : a;
  }

  static @Nullable SampleValue before(@Nullable SampleValue sighting, long at) {
    return sighting != null && sighting.at < at ? sighting : null;
  }
}
