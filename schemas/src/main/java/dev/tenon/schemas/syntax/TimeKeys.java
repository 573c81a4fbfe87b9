package dev.tenon.schemas.syntax;

import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Durations;
import dev.tenon.schemas.text.TimeText;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** Reads the keys that hold a time, a duration or a time zone. */
public final class TimeKeys {
  public static final OptionKey TIMEZONE =
      OptionKey.text(
          "timezone", "ZONE", "Where times without a zone are, such as Europe/London or +01:00.");

  private TimeKeys() {}

  public static Duration positive(String text) {
    Duration duration = Durations.parse(text);
    if (duration.isZero()) {
      throw new UserException("this duration must be longer than zero");
    }
    return duration;
  }

  /** The text itself, if it is a time. */
  public static String time(String text) {
    TimeText.literal(text);
    return text;
  }

  public static @Nullable ZoneId zone(Section keys) {
    return keys.optional("timezone", TimeKeys::zoneNamed).orElse(null);
  }

  public static ZoneId zoneNamed(String text) {
    try {
      return ZoneId.of(
          ZoneId.getAvailableZoneIds().stream()
              .filter(text::equalsIgnoreCase)
              .findFirst()
              .orElse(text));
    } catch (DateTimeException e) {
      throw new UserException("there is no time zone " + UserException.quote(text), e)
          .hint("give a name such as Europe/London or UTC, or an offset such as +01:00");
    }
  }
}
