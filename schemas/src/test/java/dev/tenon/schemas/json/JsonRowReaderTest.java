package dev.tenon.schemas.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.ValuePrinter;
import java.util.List;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonRowReaderTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      BIGINT                    | 9007199254740993              | 9007199254740993
      BIGINT                    | -9223372036854775808          | -9223372036854775808
      BIGINT                    | "42"                          | 42
      INT                       | 1.0e3                         | 1000
      DECIMAL(38, 20)           | 0.12345678901234567891        | 0.12345678901234567891
      DOUBLE                    | 0.1                           | 0.1
      DOUBLE                    | "NaN"                         | NaN
      DOUBLE                    | -Infinity                     | -Infinity
      FLOAT                     | 1.00000017881393421514957253748434595763683319091796875001 | 1.0000001
      STRING                    | 51.950                        | 51.950
      STRING                    | "\\ud83d\\ude00"              | 😀
      STRING                    | {"a": [1.10, null]}           | {"a":[1.10,null]}
      BOOLEAN                   | true                          | true
      BYTES                     | "AGE="                        | \\x00a
      DATE                      | 19724                         | 2024-01-02
      TIME(3)                   | "09:30:00.5"                  | 09:30:00.500
      TIMESTAMP(3)              | "2024-01-02 09:30:00.123"     | 2024-01-02T09:30:00.123
      TIMESTAMP(3)              | -1                            | 1969-12-31T23:59:59.999
      TIMESTAMP_LTZ(9)          | 1549049937688215001           | 2019-02-01T19:38:57.688215001Z
      TIMESTAMP_LTZ(3)          | "2024-01-02T09:30:00+01:00"   | 2024-01-02T08:30:00Z
      ARRAY<ROW<a INT, b DATE>> | [{"c": [1], "a": 1}, null]    | [{"a":1,"b":null},null]
      MAP<INT, DECIMAL(3, 1)>   | {"7": 1.5}                    | {"7":1.5}
      """)
  void readsAValueExactly(String type, String json, String printed) {
    LogicalType parsed = type(type);
    assertThat(ValuePrinter.print(read(parsed, "{\"v\": " + json + "}"), parsed))
        .isEqualTo(printed);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      INT                 | 2147483648                   | does not fit the type INT
      INT                 | 1.5                          | does not fit the type INT
      INT                 | "1,234"                      | does not fit the type INT
      INT                 | true                         | does not fit the type INT
      INT                 | [1]                          | an array does not fit
      BIGINT              | 1e999999999                  | does not fit the type BIGINT
      DECIMAL(5, 2)       | 1.005                        | does not fit the type DECIMAL(5, 2)
      DOUBLE              | 1e999                        | does not fit the type DOUBLE
      DOUBLE              | "١٢"                         | does not fit the type DOUBLE
      STRING              | "\\ud83d"                    | half of a character
      DATE                | "03/02/2024"                 | could be day-first or month-first
      DATE                | "20240102"                   | does not fit the type DATE
      TIMESTAMP(3)        | "2024-01-02T09:30:00.123456" | does not fit the type TIMESTAMP(3)
      TIMESTAMP(3)        | "2024-01-02T09:30:00Z"       | has a zone
      TIMESTAMP           | 1709510400000                | looks like millis from 1970
      TIMESTAMP_LTZ(3)    | 1709510400                   | declare a precision of 0
      TIMESTAMP(3)        | 999999999999999999           | outside the years 1 to 9999
      ARRAY<INT NOT NULL> | [1, null]                    | null does not fit
      """)
  void refusesAValueThatWouldChange(String type, String json, String reason) {
    assertThatThrownBy(() -> read(type(type), "{\"v\": " + json + "}"))
        .isInstanceOf(UserException.class)
        .hasMessageStartingWith("in column \"v\", ")
        .hasMessageContaining(reason);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{not json", "[1]", "null", "{\"v\": 1", "{\"v\": 1} {}"})
  void refusesWhatIsNotOneObject(String json) {
    assertThatThrownBy(() -> read(new IntType(), json))
        .isInstanceOf(UserException.class)
        .hasMessageStartingWith("not ");
  }

  @Test
  void refusesNestingPastTheLimitEvenInAMemberThatIsNoColumn() {
    assertThat(read(new IntType(), "{\"x\": " + "[".repeat(63) + "]".repeat(63) + ", \"v\": 1}"))
        .isEqualTo(1);
    assertThatThrownBy(() -> read(new IntType(), "{\"x\": " + "[".repeat(100_000)))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("nesting depth (65) exceeds the maximum allowed (64)");
  }

  private static LogicalType type(String text) {
    return LogicalTypeParser.parse(text, JsonRowReaderTest.class.getClassLoader());
  }

  private static Object read(LogicalType type, String json) {
    return new JsonRowReader(List.of(Column.of("v", type)), null).read(json.getBytes(UTF_8))[0];
  }
}
