package dev.tenon.operators.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Disorder;
import dev.tenon.operators.batch.ListScan;
import dev.tenon.operators.timeline.TimeTables;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.Window;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WindowInKeyOrderTest {
  @ParameterizedTest
  @EnumSource
  void inputsInOrderOfKeyAndTimeOrNotEqualAScan(Disorder disorder) throws Exception {
    Random random = new Random(disorder.ordinal());
    for (int round = 0; round < disorder.tries(); round++) {
      WindowScenario scenario =
          WindowScenario.random(random, 200, false).inKeyOrder(disorder, random);
      WindowStep step = WindowScenario.step(scenario.spec());
      StreamExecutionEnvironment env = TimeTables.batchEnvironment(1 + random.nextInt(3));
      try (ListScan left = ListScan.typed(WindowScenario.LEFT, scenario.side(true));
          ListScan right = ListScan.typed(WindowScenario.RIGHT, scenario.side(false))) {
        List<String> rows =
            disorder.run(
                step.inKeyOrder(env, "j", List.of(left, right)),
                () -> {
                  StreamExecutionEnvironment again = TimeTables.batchEnvironment(2);
                  return step.batch(
                      "j",
                      TimeTables.table(again, left.schema(), scenario.side(true)),
                      TimeTables.table(again, right.schema(), scenario.side(false)));
                });

        assertThat(rows).as("%s", scenario.spec()).isEqualTo(scenario.expected());
      }
    }
  }

  @Test
  void windowsReachTimesThatNoLongOfNanosecondsHolds() throws Exception {
    StreamExecutionEnvironment env = TimeTables.batchEnvironment(2);
    TableSchema times = TimeTables.schema("t", "t TIMESTAMP(9), v INT");
    List<String> rows =
        List.of(
            "9999-12-31T00:00:00.000000001,1",
            "2262-04-11T23:47:17,2",
            "9999-12-31T00:00:00,4",
            "2262-04-11T23:45:00,8",
            "0001-01-01T00:00:00,16");
    Window spec =
        Window.on("t").between(Duration.ofMinutes(-3), Duration.ZERO).aggregate("s", "sum(v)");

    BatchTable table = TimeTables.table(env, times, rows);

    assertThat(TimeTables.run(WindowScenario.step(spec).batch("j", table, table)))
        .map(row -> row.split(",", -1)[2])
        .containsExactly("5", "10", "4", "8", "16");
  }
}
