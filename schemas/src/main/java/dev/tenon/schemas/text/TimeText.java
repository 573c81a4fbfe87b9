package dev.tenon.schemas.text;

import dev.tenon.schemas.TimeFormat;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * Reads times: ISO 8601, {@code 2024/1/2}, {@code 02.01.2024}, {@code 2 Jan 2024}, {@code Jan 2,
 * 2024 9:30 AM}, FIX's {@code 20240102-09:30:00}, kdb's {@code 2024.01.02D09:30:00} and {@code
 * infinity}.
 */
public final class TimeText {
  private static final int LONGEST = 100;
  private static final String CLOCK =
      "(?<hour>\\d{1,2}):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9})0*)?)?"
          + "(?:[ \u202f]?(?<half>[ap])\\.?m\\.?)?";
  private static final String ZONE =
      " ?(?<zone>Z|UTC|GMT|(?:UTC|GMT)?[-+]\\d\\d?(?::?\\d\\d)?)(?: UTC|\\[[\\w/+-]+\\])?";
  private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?";
  private static final String YEAR = "(?<year>\\d{4}|\\d\\d)";
  private static final Pattern CLOCK_ALONE = Pattern.compile(CLOCK, Pattern.CASE_INSENSITIVE);
  private static final Pattern BASIC_ISO =
      Pattern.compile("(\\d{4})(\\d\\d)(\\d\\d)T(\\d\\d)(\\d\\d)(\\d\\d.*)");
  private static final Pattern YEAR_LAST =
      // 1.2.24 is a version.
      dated(
          "(?!(?:\\d\\.\\d\\d?|\\d\\d\\.\\d)\\.\\d\\d$)(?<month>\\d\\d?)(?<mark>[-/.])(?<day>\\d\\d?)\\k<mark>"
              + YEAR);
  private static final List<Pattern> SPELLINGS =
      List.of(
          dated("(?<year>\\d{4})(?<mark>[-/.])(?<month>\\d\\d?|[a-z]{3})\\k<mark>(?<day>\\d\\d?)"),
          YEAR_LAST,
          dated("(?<year>\\d{4})(?<month>\\d\\d)(?<day>\\d\\d)(?=[-T ]\\d\\d:)"),
          dated("(?<day>\\d\\d?)(?:st|nd|rd|th|\\.)?[- /]?(?<month>[a-z]{3,9})[.,]?[- /]?" + YEAR),
          dated("(?<month>[a-z]{3,9})\\.?[- ](?<day>\\d\\d?)(?:st|nd|rd|th)?,?[- ]" + YEAR));

  private TimeText() {}

  private static Pattern dated(String date) {
    return Pattern.compile(
        WEEKDAY + date + "(?:(?:[-TD_]|,? +(?:at )?)" + CLOCK + "(?:" + ZONE + ")?)?",
        Pattern.CASE_INSENSITIVE);
  }

  /** The time, or null if the text is not one. */
  public static @Nullable WrittenTime parse(CharSequence text, TimeFormat format) {
    if (text.length() > LONGEST) {
      return null;
    }
    String pattern = format.pattern();
    WrittenTime time = null;
    if (pattern != null) {
      time =
          Epochs.isFormat(pattern)
              ? Epochs.parse(text, pattern)
              : TimePattern.parse(text.toString().strip(), pattern);
    }
    if (time == null) {
      time = IsoTime.parse(text);
    }
    try {
      return time != null ? time : spelt(text.toString().strip(), format);
    } catch (DateTimeException impossible) {
      return null;
    }
  }

  /** Reads a time that the user typed in a pipeline, where no column can settle its order. */
  public static WrittenTime literal(String text) {
    WrittenTime monthFirst = parse(text, TimeFormat.YEAR_FIRST);
    WrittenTime dayFirst = parse(text, TimeFormat.DAY_FIRST);
    if (monthFirst != null && (dayFirst == null || dayFirst.equals(monthFirst))) {
      return monthFirst;
    }
    if (monthFirst == null && dayFirst != null) {
      return dayFirst;
    }
    throw new UserException(
            UserException.quote(text)
                + (dayFirst == null ? " is not a time" : " could be day-first or month-first"))
        .hint("write it as 2024-01-31 or 2024-01-31T09:30:00Z");
  }

  private static @Nullable WrittenTime spelt(String text, TimeFormat format) {
    Double endless = NumberText.nonFinite(text);
    if (endless != null && endless.isInfinite()) {
      TimestampData time = endless > 0 ? Times.INFINITY : Times.NEGATIVE_INFINITY;
      return new WrittenTime(WrittenTime.Shape.DATE, time.getMillisecond() / 1000, 0);
    }
    Matcher parts = CLOCK_ALONE.matcher(text);
    if (parts.matches()) {
      LocalTime clock = clock(parts);
      return new WrittenTime(WrittenTime.Shape.CLOCK, clock.toSecondOfDay(), clock.getNano());
    }
    if (parts.usePattern(BASIC_ISO).matches()) {
      return spelt(parts.replaceFirst("$1-$2-$3T$4:$5:$6"), format);
    }
    for (Pattern spelling : SPELLINGS) {
      if (parts.usePattern(spelling).matches()) {
        boolean yearLast = spelling.equals(YEAR_LAST);
        // A user's pattern has said which way such dates go, and this one does not fit it.
        return yearLast && format.pattern() != null
            ? null
            : time(parts, yearLast && format.dayFirst());
      }
    }
    return null;
  }

  private static @Nullable WrittenTime time(Matcher parts, boolean swapped) {
    int year = Integer.parseInt(parts.group("year"));
    if (parts.group("year").length() == 2) {
      year += year < 69 ? 2000 : 1900;
    }
    if (year == 0) {
      return null;
    }
    LocalDate date =
        LocalDate.of(
            year,
            month(parts.group(swapped ? "day" : "month")),
            Integer.parseInt(parts.group(swapped ? "month" : "day")));
    long midnight = date.toEpochDay() * 86_400;
    if (parts.group("hour") == null) {
      return new WrittenTime(WrittenTime.Shape.DATE, midnight, 0);
    }
    LocalTime clock = clock(parts);
    long second = midnight + clock.toSecondOfDay();
    String zone = parts.group("zone");
    if (zone == null) {
      return new WrittenTime(WrittenTime.Shape.ZONELESS, second, clock.getNano());
    }
    String offset = zone.replaceAll("[a-zA-Z]", "").replaceFirst("^([-+])(\\d:)", "$10$2");
    int ahead = offset.isEmpty() ? 0 : ZoneOffset.of(offset).getTotalSeconds();
    return new WrittenTime(WrittenTime.Shape.ZONED, second - ahead, clock.getNano());
  }

  private static int month(String text) {
    if (Character.isDigit(text.charAt(0))) {
      return Integer.parseInt(text);
    }
    for (Month month : Month.values()) {
      if (month.name().startsWith(text.toUpperCase(Locale.ROOT))) {
        return month.getValue();
      }
    }
    throw new DateTimeException("no such month");
  }

  private static LocalTime clock(Matcher parts) {
    int hour = Integer.parseInt(parts.group("hour"));
    String half = parts.group("half");
    if (half != null) {
      ChronoField.CLOCK_HOUR_OF_AMPM.checkValidValue(hour);
      hour = hour % 12 + (half.equalsIgnoreCase("p") ? 12 : 0);
    }
    String fraction = Objects.toString(parts.group("fraction"), "") + "000000000";
    return LocalTime.of(
        hour,
        Integer.parseInt(parts.group("minute")),
        Integer.parseInt(Objects.toString(parts.group("second"), "0")),
        Integer.parseInt(fraction, 0, 9, 10));
  }
}
