package dev.tenon.schemas.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.schemas.TimeFormat;
import dev.tenon.schemas.UserException;
import org.apache.flink.table.data.StringData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimeTextTest {
  private static String read(String text, TimeFormat format) {
    WrittenTime time = TimeText.parse(new Utf8View(StringData.fromString(text)), format);
    return time == null ? "none" : time.shape() + " " + time.timestamp().toLocalDateTime();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      2024-02-29 | DATE 2024-02-29T00:00
      0001-01-01T00:00:00 | ZONELESS 0001-01-01T00:00
      1969-12-31 23:59:59.999999999 | ZONELESS 1969-12-31T23:59:59.999999999
      2024-01-02T09:30 | ZONELESS 2024-01-02T09:30
      2024-01-02T09:30Z | ZONED 2024-01-02T09:30
      2024-01-02T09:30:00,5z | ZONED 2024-01-02T09:30:00.500
      2024-01-02 09:30:00+01 | ZONED 2024-01-02T08:30
      2024-01-02T09:30:00.1-0530 | ZONED 2024-01-02T15:00:00.100
      2024-01-02T09:30:00-00:30 | ZONED 2024-01-02T10:00
      2024-01-02 09:30:00 UTC | ZONED 2024-01-02T09:30
      2024-01-02T09:30:00+01:00[Europe/Paris] | ZONED 2024-01-02T08:30
      20240102T093000Z | ZONED 2024-01-02T09:30
      20240102-09:30:00.123 | ZONELESS 2024-01-02T09:30:00.123
      2024.01.02D09:30:00.000000001 | ZONELESS 2024-01-02T09:30:00.000000001
      2024/1/2 | DATE 2024-01-02T00:00
      1/2/24 12:05 AM | ZONELESS 2024-01-02T00:05
      2 Jan 2024 09:30:00 | ZONELESS 2024-01-02T09:30
      02-SEP-69 | DATE 1969-09-02T00:00
      Tue, 02 Jan 2024 09:30:00 GMT | ZONED 2024-01-02T09:30
      January 2nd, 2024 at 9:30\u202fpm | ZONELESS 2024-01-02T21:30
      9:30 | CLOCK 1970-01-01T09:30
      """)
  void readsCommonSpellings(String text, String expected) {
    assertThat(read(text, TimeFormat.YEAR_FIRST)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2023-02-29",
        "0000-01-01",
        "2024-01-02T24:00:00",
        "2024-01-02T09:30:00.Z",
        "2024-01-02T09:30:00.0000000001",
        "2024-01-02T09:30:00+19:00",
        "2024-01-02 09:30:00 EST",
        "20240102",
        "1.2.24",
        "10.2.13",
        "13:00 PM",
        "2 Foo 2024",
        ""
      })
  void takesNothingElseForATime(String text) {
    assertThat(read(text, TimeFormat.YEAR_FIRST)).isEqualTo("none");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      dd/MM/yyyy | 03/02/2024 | DATE 2024-02-03T00:00
      %d/%m/%y %I:%M %p | 3/2/99 1:05 PM | ZONELESS 1999-02-03T13:05
      %Y%m%d%H%M%S | 20240203010203 | ZONELESS 2024-02-03T01:02:03
      %Y-%m-%d %H.%M.%S.%f%z | 2024-02-03 01.02.03.5+0100 | ZONED 2024-02-03T00:02:03.500
      dd/MM/yyyy | 02/13/2024 | none
      dd/MM/yyyy | 2024-02-13 | DATE 2024-02-13T00:00
      dd/MM HH:mm | 03/02 09:30 | none
      """)
  void followsTheUsersPattern(String pattern, String text, String expected) {
    assertThat(read(text, new TimeFormat(pattern, false, null))).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"DD/MM/YYYY HH:mm", "yyyy-MM-DD", "%Q", "yyyy-{"})
  void refusesAPatternThatWouldMisread(String pattern) {
    assertThatThrownBy(() -> TimePattern.check(pattern))
        .isInstanceOf(UserException.class)
        .hasMessageContaining(pattern);
  }

  @Test
  void refusesALiteralThatCouldBeEitherWay() {
    assertThat(TimeText.literal("25/02/2024")).isEqualTo(TimeText.literal("2024-02-25"));
    assertThatThrownBy(() -> TimeText.literal("03/02/2024"))
        .hasMessageContaining("day-first or month-first");
  }
}
