package dev.tenon.operators.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.timeline.Delivery;
import dev.tenon.operators.timeline.TimeTables;
import dev.tenon.operators.timeline.TimelineHarness;
import dev.tenon.operators.timeline.TimelineHarness.Backend;
import dev.tenon.operators.window.WindowScenario.Input;
import dev.tenon.schemas.spec.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

class WindowPropertiesTest {
  @Property(tries = 2, seed = "1", shrinking = ShrinkingMode.OFF)
  void batchEqualsAScanAndTheStream(@ForAll long seed) throws Exception {
    Random random = new Random(seed);
    StreamExecutionEnvironment env = TimeTables.batchEnvironment(2 + random.nextInt(2));
    List<WindowScenario> scenarios =
        Stream.generate(() -> WindowScenario.random(random, 150, false)).limit(20).toList();
    List<BatchTable> joins = new ArrayList<>();
    for (WindowScenario scenario : scenarios) {
      BatchTable left = TimeTables.table(env, WindowScenario.LEFT, scenario.side(true));
      BatchTable right = TimeTables.table(env, WindowScenario.RIGHT, scenario.side(false));
      joins.add(WindowScenario.step(scenario.spec()).batch("join " + joins.size(), left, right));
    }
    List<List<String>> results = TimeTables.run(joins);
    for (int i = 0; i < scenarios.size(); i++) {
      WindowScenario scenario = scenarios.get(i);
      assertThat(results.get(i)).as("%s", scenario.spec()).isEqualTo(scenario.expected());
      assertThat(stream(scenario, random, Backend.HEAP))
          .containsExactlyInAnyOrderElementsOf(results.get(i));
    }
  }

  @Property(tries = 80, seed = "2", shrinking = ShrinkingMode.OFF)
  void theStreamEqualsAScanAcrossRestartsOnTheHeap(@ForAll long seed) throws Exception {
    checkStream(new Random(seed), Backend.HEAP);
  }

  @Property(tries = 5, seed = "3", shrinking = ShrinkingMode.OFF)
  void theStreamEqualsAScanAcrossRestartsOnRocksDb(@ForAll long seed) throws Exception {
    checkStream(new Random(seed), Backend.ROCKSDB);
  }

  private static void checkStream(Random random, Backend backend) throws Exception {
    WindowScenario scenario = WindowScenario.random(random, 200, true);
    assertThat(stream(scenario, random, backend))
        .as("%s", scenario.spec())
        .containsExactlyInAnyOrderElementsOf(scenario.expected());
  }

  @Property(tries = 150, seed = "4", shrinking = ShrinkingMode.OFF)
  void afterSilencesEveryRowIsRightOrCorrectedOrBehindAReject(@ForAll long seed) throws Exception {
    Random random = new Random(seed);
    WindowScenario scenario = WindowScenario.random(random, 120, true);
    try (TimelineHarness join = harness(scenario, Backend.HEAP, random)) {
      new Delivery(scenario.rows(), random).withSilences(join);
      List<String> rows = new ArrayList<>(join.takeRows());
      List<Input> lost = new ArrayList<>();
      for (Reject reject : join.rejects()) {
        Input row = scenario.rows().get((int) reject.offset());
        Reject.Correction correction = reject.correction();
        if (correction == null) {
          lost.add(row);
        } else if (row.left()) {
          assertThat(rows.remove(TimeTables.fromJson(correction.sent()))).isTrue();
        } else {
          lost.addAll(scenario.spec().aggregates().isEmpty() ? List.of(row) : List.of());
          correct(rows, correction, scenario.spec());
        }
      }
      for (Input left : scenario.rows().stream().filter(Input::left).toList()) {
        List<String> own =
            rows.stream().filter(row -> row.split(",", -1)[2].equals("" + left.id())).toList();
        List<String> expected = scenario.expected(left);
        if (lost.contains(left)) {
          assertThat(own).isEmpty();
        } else if (own.size() < expected.size() && !own.isEmpty()) {
          // A left row that had partners is not remembered, so its late pairs are only rejects.
          assertThat(expected).containsAll(own);
          assertThat(lost).anyMatch(right -> !right.left() && scenario.sameKey(left, right));
        } else {
          assertThat(own).as("%s", scenario.spec()).containsExactlyInAnyOrderElementsOf(expected);
        }
      }
      if (lost.isEmpty()) {
        assertThat(rows).containsExactlyInAnyOrderElementsOf(scenario.expected());
      }
    }
  }

  private static void correct(List<String> rows, Reject.Correction correction, Window spec) {
    if (!spec.aggregates().isEmpty()) {
      String id = TimeTables.fromJson(correction.sent()).split(",", -1)[2];
      rows.removeIf(row -> row.split(",", -1)[2].equals(id));
    } else if (correction.sent() != null) {
      rows.remove(TimeTables.fromJson(correction.sent()));
    }
    if (correction.correct() != null) {
      rows.add(TimeTables.fromJson(correction.correct()));
    }
  }

  /** Also checks that state goes back to nothing, unless each key keeps its prevailing row. */
  private static List<String> stream(WindowScenario scenario, Random random, Backend backend)
      throws Exception {
    try (TimelineHarness join = harness(scenario, backend, random)) {
      new Delivery(scenario.rows(), random).inTime(join, backend == Backend.HEAP ? 15 : 100);
      join.stateLongAfter(0);
      if (backend == Backend.HEAP && !scenario.spec().prevailing()) {
        join.restart(1);
        try (TimelineHarness unused = harness(scenario, backend, random)) {
          assertThat(join.checkpoint().getStateSize())
              .isEqualTo(unused.checkpoint().getStateSize());
        }
      }
      assertThat(join.timers()).isZero();
      assertThat(join.rejects()).isEmpty();
      return join.takeRows();
    }
  }

  private static TimelineHarness harness(WindowScenario scenario, Backend backend, Random random)
      throws Exception {
    return WindowScenario.harness(
        scenario.spec(),
        WindowScenario.RIGHT,
        backend,
        random.nextBoolean() ? Delivery.LITTLE : MemorySize.MAX_VALUE);
  }
}
