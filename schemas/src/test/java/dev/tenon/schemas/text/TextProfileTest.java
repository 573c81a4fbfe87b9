package dev.tenon.schemas.text;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.values.ValuePrinter;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextProfileTest {
  private static final TextHints SEMICOLONS =
      new TextHints(null, null, new Punctuation(';', false, false));

  /** Profiles the values before {@code cut} and the rest apart. */
  private static TextProfile profile(TextHints hints, String values, int cut) {
    List<String> texts = List.of(values.split(" *& *", -1));
    TextProfile first = new TextProfile(hints);
    TextProfile rest = new TextProfile(hints);
    for (int i = 0; i < texts.size(); i++) {
      (i < cut ? first : rest).add(new Utf8View(StringData.fromString(texts.get(i))), i + 1L);
    }
    rest.merge(first);
    return rest;
  }

  private static Column column(TextHints hints, String values, int cut) {
    return profile(hints, values, cut).column("c", at -> "f:" + at);
  }

  private static String parsed(Column column, String values) {
    return Arrays.stream(values.split(" *& *", -1))
        .map(text -> TextParser.parse(text, column.type(), requireNonNull(column.text())))
        .map(value -> value == null ? "null" : ValuePrinter.print(value, column.type()))
        .collect(Collectors.joining(" & "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      0 & -12 & NA & \\N | BIGINT | 0 & -12 & null & null
      9223372036854775807 & +1 | BIGINT | 9223372036854775807 & 1
      18446744073709551615 & 1 | DECIMAL(20, 0) | 18446744073709551615 & 1
      0.5 & 1e5 & -0.0 & .25 | DOUBLE | 0.5 & 100000.0 & -0.0 & 0.25
      0.30000000000000004 & NaN & -inf | DOUBLE | 0.30000000000000004 & NaN & -Infinity
      9007199254740993 & 0.5 | DECIMAL(17, 1) | 9007199254740993.0 & 0.5
      1.500 & 2 | DOUBLE | 1.5 & 2.0
      1,234.5 & 1,075 | DOUBLE | 1234.5 & 1075.0
      1.234,5 & 1.075 & \u22121\u00a0000 | DOUBLE | 1234.5 & 1075.0 & -1000.0
      1 & 007 | STRING | 1 & 007
      NA & NO | STRING | NA & NO
      NA & NULL | STRING | NA & NULL
      1.5 & 1,5 | STRING | 1.5 & 1,5
      TRUE & false | BOOLEAN | true & false
      03/02/2024 & 25/02/2024 | DATE | 2024-02-03 & 2024-02-25
      03/02/2024 & 02/25/2024 | DATE | 2024-03-02 & 2024-02-25
      13/02/2024 & 02/13/2024 | STRING | 13/02/2024 & 02/13/2024
      2024-01-02 & 2024-01-02 09:30:00.000001 & N/A | TIMESTAMP(6) | 2024-01-02T00:00:00 & 2024-01-02T09:30:00.000001 & null
      2024-01-02T09:30:00+01:00 | TIMESTAMP_LTZ(3) | 2024-01-02T08:30:00Z
      09:30 & 10:00:01 | TIME(3) | 09:30:00 & 10:00:01
      09:30 & 2024-01-02 | STRING | 09:30 & 2024-01-02
      """)
  void findsTheTypeThatFitsEveryValueWhereverTheColumnIsCut(
      String values, String type, String expected) {
    for (int cut = 0; cut < 4; cut++) {
      Column column = column(TextHints.NONE, values, cut);
      assertThat(column.typeName()).isEqualTo(type);
      assertThat(parsed(column, values)).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      01/01/2024 & 03/02/2024 | --time-format
      12 & 1,075 | thousands or a fraction
      2024-01-02T09:30:00Z & 2024-01-02T09:30:00 | --timezone
      """)
  void refusesWhatCouldBeReadTwoWays(String values, String advice) {
    assertThatThrownBy(() -> column(TextHints.NONE, values, 1))
        .hasMessageStartingWith("f:2: ")
        .hasMessageContaining(advice);
  }

  @Test
  void takesACommaForTheDecimalMarkAmongSemicolons() {
    assertThat(parsed(column(SEMICOLONS, "1,075", 0), "1,075")).isEqualTo("1.075");
  }

  @Test
  void namesTheValueThatMakesAColumnText() {
    assertThat(requireNonNull(column(TextHints.NONE, "1.5 & 2 & #DIV/0! & x", 3).text()).whyText())
        .isEqualTo("f:3 holds \"#DIV/0!\"");
  }

  @Test
  void letsADeclaredTypeSettleOnlyAMarkThatIsInDoubt() {
    assertThat(declared(TextHints.NONE, "1,075", new BigIntType())).isEqualTo("1075");
    assertThat(declared(TextHints.NONE, "1,075", new DoubleType())).isEqualTo("1.075");
    assertThat(declared(TextHints.NONE, "1.000", new BigIntType())).isEqualTo("1");
    assertThat(declared(SEMICOLONS, "1.000", new BigIntType())).isEqualTo("1000");
    assertThatThrownBy(() -> declared(TextHints.NONE, "1.500", new BigIntType()))
        .hasMessageContaining("does not fit");
  }

  private static String declared(TextHints hints, String values, LogicalType type) {
    return parsed(profile(hints, values, 0).declared("c", type, at -> ""), values);
  }
}
