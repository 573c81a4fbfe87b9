package dev.tenon.schemas.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SampledTypeTest {
  private static final List<List<String>> KINDS =
      List.of(
          List.of(
              "7",
              "-12",
              "0",
              "123456789012345678",
              "9223372036854775808",
              "007",
              "-",
              "1.0",
              "NA",
              "1e3",
              "x"),
          List.of(
              "1.5",
              "2",
              "1.075",
              "-0.25",
              "1.",
              "00.5",
              "0.1234567890123456789",
              "9007199254740993",
              "1,5",
              "NaN"),
          List.of("1.075", "2.000", "1.5", "3", "1,000"),
          List.of("1735689600", "1735689601", "1735689600000", "0", "5", "1735689600.5"),
          List.of(
              "2024-03-04 09:30:00",
              "2024-03-04 09:30:01.5",
              "2024-03-04 09:30:02.1234",
              "2024-03-04 09:30:02.1234567",
              "2024-03-04 09:30:60",
              "2024-03-04 09:30:00Z",
              "2024-03-04 09:30:0",
              "2024-03-04 09:30:00.",
              "2024-03-04",
              "13/03/2024 09:30:00"),
          List.of(
              "2024-03-04T09:30:00+01:00",
              "2024-03-04T09:30:07.25+01:00",
              "2024-03-04T09:30:00+99:00",
              "2024-03-04T09:30:00",
              "infinity"),
          List.of("true", "FALSE", "NA", "1"));

  @Test
  void holdsExactlyAsLongAsAProfileOfEveryValueAgrees() {
    Random random = new Random(3);
    int[] outcomes = new int[2];
    for (int round = 0; round < 5_000; round++) {
      List<String> kind = KINDS.get(random.nextInt(KINDS.size()));
      // Mostly the first few of a kind, which go together.
      List<String> values =
          IntStream.range(0, 8)
              .mapToObj(i -> kind.get(random.nextInt(1 + random.nextInt(kind.size()))))
              .toList();
      TextProfile all = new TextProfile(TextHints.NONE);
      values.subList(0, 2).forEach(value -> all.add(value, 0));
      boolean usedAsTime = random.nextBoolean();
      SampledType guess = SampledType.of(all.copy(), usedAsTime);
      if (guess == null) {
        continue;
      }
      SampledType.Check check = guess.new Check();
      for (String value : values) {
        all.add(value, 0);
        check.add(value.getBytes(UTF_8), 0, value.length());
        SampledType exact = SampledType.of(all, usedAsTime);
        boolean same =
            exact != null
                && exact.column().equals(guess.column())
                && Objects.equals(exact.units(), guess.units());
        assertThat(check.holds()).as("%s, at %s", values, value).isEqualTo(same);
        outcomes[same ? 0 : 1]++;
        if (!same) {
          break;
        }
      }
    }
    assertThat(Arrays.stream(outcomes)).allMatch(count -> count > 1_000);
  }
}
