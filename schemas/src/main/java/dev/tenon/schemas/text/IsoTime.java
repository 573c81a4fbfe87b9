package dev.tenon.schemas.text;

import java.time.LocalDate;
import java.time.YearMonth;
import org.jspecify.annotations.Nullable;

/** Reads the usual form of ISO 8601 without a regular expression, since most times have it. */
public final class IsoTime {
  private static final int[] NANOS_IN_LAST_DIGIT = {
    100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1_000, 100, 10, 1
  };

  private IsoTime() {}

  /** Reads {@code 2024-01-02[T09:30:00[.123][Z|+01:00]]}; null for anything else. */
  public static @Nullable WrittenTime parse(CharSequence text) {
    int length = text.length();
    if (length < 10 || text.charAt(4) != '-' || text.charAt(7) != '-') {
      return null;
    }
    int year = digits(text, 0, 4);
    int month = digits(text, 5, 2);
    int day = digits(text, 8, 2);
    if (year < 1
        || month < 1
        || month > 12
        || day < 1
        || (day > 28 && day > YearMonth.of(year, month).lengthOfMonth())) {
      return null;
    }
    long second = LocalDate.of(year, month, day).toEpochDay() * 86_400;
    if (length == 10) {
      return new WrittenTime(WrittenTime.Shape.DATE, second, 0);
    }
    if ((length != 16 && (length < 19 || text.charAt(16) != ':'))
        || (text.charAt(10) != 'T' && text.charAt(10) != ' ')
        || text.charAt(13) != ':') {
      return null;
    }
    int minutes = minutes(digits(text, 11, 2), digits(text, 14, 2), 23);
    int seconds = length == 16 ? 0 : digits(text, 17, 2);
    if (minutes < 0 || seconds < 0 || seconds > 59) {
      return null;
    }
    return fractionAndZone(text, second + minutes * 60L + seconds);
  }

  private static @Nullable WrittenTime fractionAndZone(CharSequence text, long second) {
    int length = text.length();
    int at = Math.min(19, length);
    int nano = 0;
    if (at + 1 < length && text.charAt(at) == '.' && digits(text, at + 1, 1) >= 0) {
      int first = ++at;
      for (int end = Math.min(length, first + 9), digit;
          at < end && (digit = text.charAt(at) - '0') >= 0 && digit <= 9;
          at++) {
        nano = nano * 10 + digit;
      }
      nano *= NANOS_IN_LAST_DIGIT[at - first - 1];
    }
    if (at == length) {
      return new WrittenTime(WrittenTime.Shape.ZONELESS, second, nano);
    }
    char sign = text.charAt(at);
    if (sign == 'Z' && at + 1 == length) {
      return new WrittenTime(WrittenTime.Shape.ZONED, second, nano);
    }
    int offset = (sign == '+' || sign == '-') ? offset(text, at + 1) : -1;
    return offset < 0
        ? null
        : new WrittenTime(
            WrittenTime.Shape.ZONED, second + (sign == '+' ? -60L : 60L) * offset, nano);
  }

  /** Reads {@code 01}, {@code 0100} or {@code 01:00} at the end of the text, as minutes. */
  private static int offset(CharSequence text, int at) {
    int left = text.length() - at;
    if (left != 2 && left != 4 && (left != 5 || text.charAt(at + 2) != ':')) {
      return -1;
    }
    return minutes(digits(text, at, 2), left == 2 ? 0 : digits(text, at + left - 2, 2), 17);
  }

  private static int minutes(int hour, int minute, int lastHour) {
    return hour < 0 || hour > lastHour || minute < 0 || minute > 59 ? -1 : hour * 60 + minute;
  }

  private static int digits(CharSequence text, int at, int count) {
    int value = 0;
    for (int i = at; i < at + count; i++) {
      int digit = text.charAt(i) - '0';
      if (digit < 0 || digit > 9) {
        return -1;
      }
      value = value * 10 + digit;
    }
    return value;
  }
}
