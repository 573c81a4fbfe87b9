package dev.tenon.schemas.spec;

import dev.tenon.schemas.UserException;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The columns by which a join in time finds a left row's right rows.
 *
 * @param leftOn one column of times or numbers, or a date and a time of day
 * @param leftBy columns that must be equal to the right's
 * @param zone where zoneless times are, when they are compared with instants
 */
public record JoinColumns(
    List<String> leftOn,
    List<String> rightOn,
    List<String> leftBy,
    List<String> rightBy,
    @Nullable ZoneId zone)
    implements Serializable {
  public JoinColumns {
    leftOn = List.copyOf(leftOn);
    rightOn = List.copyOf(rightOn);
    leftBy = List.copyOf(leftBy);
    rightBy = List.copyOf(rightBy);
    for (List<String> on : List.of(leftOn, rightOn)) {
      if (on.isEmpty() || on.size() > 2) {
        throw new UserException(
                "a time is one column, or a date and a time of day: got %s".formatted(on))
            .hint("columns that must be equal go in by");
      }
    }
    if (leftBy.size() != rightBy.size()) {
      throw new UserException(
          "a join needs as many by columns on the left as on the right: got %s and %s"
              .formatted(leftBy, rightBy));
    }
  }

  static JoinColumns on(List<String> left, List<String> right) {
    return new JoinColumns(left, right, List.of(), List.of(), null);
  }

  JoinColumns by(List<String> left, List<String> right) {
    return new JoinColumns(leftOn, rightOn, left, right, zone);
  }

  JoinColumns in(ZoneId id) {
    return new JoinColumns(leftOn, rightOn, leftBy, rightBy, id);
  }

  /** As in {@code on ts by ric}. */
  public String describe() {
    return "on "
        + String.join(", ", leftOn)
        + (leftBy.isEmpty() ? "" : " by " + String.join(", ", leftBy));
  }
}
