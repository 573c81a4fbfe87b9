package dev.tenon.operators.asof;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.batch.Disorder;
import dev.tenon.operators.batch.ListScan;
import dev.tenon.operators.timeline.TimeTables;
import java.util.List;
import java.util.Random;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AsOfInKeyOrderTest {
  @ParameterizedTest
  @EnumSource
  void inputsInOrderOfKeyAndTimeOrNotEqualAScan(Disorder disorder) throws Exception {
    Random random = new Random(disorder.ordinal());
    for (int round = 0; round < disorder.tries(); round++) {
      AsOfScenario scenario = AsOfScenario.random(random, 200, false).inKeyOrder(disorder, random);
      BoundAsOf join = BoundAsOf.of("j", AsOfScenario.LEFT, scenario.right(), scenario.spec());
      StreamExecutionEnvironment env = TimeTables.batchEnvironment(1 + random.nextInt(3));
      try (ListScan left = ListScan.typed(AsOfScenario.LEFT, scenario.side(true));
          ListScan right = ListScan.typed(scenario.right(), scenario.side(false))) {
        List<String> rows =
            disorder.run(
                AsOfJoins.inKeyOrder(env, "j", List.of(left, right), join),
                () -> {
                  StreamExecutionEnvironment again = TimeTables.batchEnvironment(2);
                  return AsOfJoins.batch(
                      "j",
                      TimeTables.table(again, left.schema(), scenario.side(true)),
                      TimeTables.table(again, right.schema(), scenario.side(false)),
                      join);
                });

        assertThat(rows).as("%s", scenario.spec()).isEqualTo(scenario.expected());
      }
    }
  }
}
