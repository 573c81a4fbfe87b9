package dev.tenon.operators.series;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class SeriesTest {
  @Property(tries = 200, seed = "1", shrinking = ShrinkingMode.OFF)
  void aSearchFindsTheFirstElementThatPassesFromAnyGuess(@ForAll long seed) {
    Random random = new Random(seed);
    int count = random.nextInt(40);
    Series<Integer> numbers = new ListSeries<>(IntStream.range(0, count).boxed().toList());
    IntStream.range(0, random.nextInt(count + 1)).forEach(i -> numbers.removeFirst());
    for (int least = -1; least <= count + 1; least++) {
      int wanted = least;
      assertThat(numbers.search(number -> number >= wanted, random.nextInt(50) - 5))
          .isEqualTo(Math.max(numbers.first(), Math.min(wanted, count)));
    }
  }
}
