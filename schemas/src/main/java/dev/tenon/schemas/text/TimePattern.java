package dev.tenon.schemas.text;

import dev.tenon.schemas.UserException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads times by a user's pattern: Java's {@code dd/MM/yyyy} or strptime's {@code %d/%m/%Y}. */
public final class TimePattern {
  private static final Map<String, DateTimeFormatter> COMPILED = new ConcurrentHashMap<>();
  private static final String DIRECTIVES = "YymdeHIMSpbBaAzjFT";
  private static final List<String> LETTERS =
      List.of(
          "uuuu",
          "uu",
          "MM",
          "dd",
          "d",
          "HH",
          "hh",
          "mm",
          "ss",
          "a",
          "MMM",
          "MMMM",
          "EEE",
          "EEEE",
          "[XXX][XX]",
          "DDD",
          "uuuu-MM-dd",
          "HH:mm:ss");

  private TimePattern() {}

  /** Refuses a pattern that is not one. */
  public static void check(String pattern) {
    try {
      COMPILED.computeIfAbsent(pattern, TimePattern::compile);
    } catch (IllegalArgumentException e) {
      throw new UserException(
              UserException.quote(pattern) + " is not a time format: " + e.getMessage(), e)
          .hint(
              "write day-first, month-first, epoch, epoch-s, epoch-ms, epoch-us, epoch-ns,"
                  + " or a pattern such as dd/MM/yyyy or %d/%m/%Y");
    }
  }

  static @Nullable WrittenTime parse(String text, String pattern) {
    TemporalAccessor fields;
    try {
      fields = COMPILED.computeIfAbsent(pattern, TimePattern::compile).parse(text);
    } catch (DateTimeException unfit) {
      return null;
    }
    LocalDate date = fields.query(TemporalQueries.localDate());
    LocalTime clock = fields.query(TemporalQueries.localTime());
    if (clock == null) {
      boolean hasHour = fields.isSupported(ChronoField.HOUR_OF_AMPM);
      return date == null || hasHour
          ? null
          : new WrittenTime(WrittenTime.Shape.DATE, date.toEpochDay() * 86_400, 0);
    }
    if (date == null) {
      boolean partOfADate =
          Arrays.stream(ChronoField.values())
              .anyMatch(
                  field ->
                      field.isDateBased() && field != ChronoField.ERA && fields.isSupported(field));
      return partOfADate
          ? null
          : new WrittenTime(WrittenTime.Shape.CLOCK, clock.toSecondOfDay(), clock.getNano());
    }
    return fields.isSupported(ChronoField.INSTANT_SECONDS)
        ? new WrittenTime(
            WrittenTime.Shape.ZONED, fields.getLong(ChronoField.INSTANT_SECONDS), clock.getNano())
        : new WrittenTime(
            WrittenTime.Shape.ZONELESS, date.toEpochSecond(clock, ZoneOffset.UTC), clock.getNano());
  }

  private static DateTimeFormatter compile(String pattern) {
    DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
    if (pattern.contains("%")) {
      appendDirectives(pattern, builder);
    } else if (pattern.replaceAll("'[^']*'", "").matches("(?!.*w).*Y.*|.*M.*D.*|.*D.*M.*")) {
      throw new IllegalArgumentException(
          "the year is yyyy and the day of the month dd, in lower case");
    } else {
      builder.appendPattern(pattern);
    }
    return builder
        .parseDefaulting(ChronoField.ERA, 1)
        .toFormatter(Locale.ENGLISH)
        .withResolverStyle(ResolverStyle.STRICT);
  }

  private static void appendDirectives(String pattern, DateTimeFormatterBuilder builder) {
    for (int i = 0; i < pattern.length(); i++) {
      if (pattern.charAt(i) != '%' || i + 1 == pattern.length()) {
        builder.appendLiteral(pattern.charAt(i));
        continue;
      }
      char directive = pattern.charAt(++i);
      boolean packed = pattern.startsWith("%", i + 1) || (i > 2 && pattern.charAt(i - 3) == '%');
      if (directive == 'f') {
        builder.appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, false);
      } else if (directive == 'y') {
        builder.appendValueReduced(ChronoField.YEAR, 2, 2, 1969);
      } else if (DIRECTIVES.indexOf(directive) < 0) {
        throw new IllegalArgumentException("unknown directive %" + directive);
      } else {
        String letters = LETTERS.get(DIRECTIVES.indexOf(directive));
        builder.appendPattern(letters.length() == 2 && !packed ? letters.substring(1) : letters);
      }
    }
  }
}
