package dev.tenon.schemas.text;

import dev.tenon.schemas.TimeFormat;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is known about a text file apart from one column's values.
 *
 * @param timeFormat the user's pattern, "day-first", "month-first" or one of {@link Epochs}
 * @param zone where the user says that zoneless times are
 */
public record TextHints(@Nullable String timeFormat, @Nullable ZoneId zone, Punctuation punctuation)
    implements Serializable {
  public static final TextHints NONE = new TextHints(null, null, Punctuation.UNKNOWN);

  public TextHints {
    if (timeFormat != null
        && !timeFormat.matches("(day|month)-first")
        && !Epochs.isFormat(timeFormat)) {
      TimePattern.check(timeFormat);
    }
  }

  /** For a column that is not used as a time, whose numbers are numbers. */
  public TextHints withoutEpochs() {
    return Epochs.isFormat(timeFormat) ? new TextHints(null, zone, punctuation) : this;
  }

  /** The readings of a time that the user has left open. */
  public List<TimeFormat> timeFormats() {
    TimeFormat monthFirst = new TimeFormat(null, false, zone);
    TimeFormat dayFirst = new TimeFormat(null, true, zone);
    if (timeFormat == null) {
      return List.of(monthFirst, dayFirst);
    }
    return switch (timeFormat) {
      case "month-first" -> List.of(monthFirst);
      case "day-first" -> List.of(dayFirst);
      default -> List.of(new TimeFormat(timeFormat, false, zone));
    };
  }
}
