package dev.tenon.operators.asof;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.asof.AsOfScenario.Input;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.timeline.TimeTables;
import dev.tenon.operators.timeline.TimelineHarness;
import dev.tenon.operators.timeline.TimelineHarness.Backend;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.JoinKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

class AsOfPropertiesTest {
  private static final MemorySize LITTLE = new MemorySize(2000);

  @Property(tries = 2, seed = "1", shrinking = ShrinkingMode.OFF)
  void batchEqualsAScanAndTheStream(@ForAll long seed) throws Exception {
    Random random = new Random(seed);
    StreamExecutionEnvironment env = TimeTables.batchEnvironment(2 + random.nextInt(2));
    List<AsOfScenario> scenarios =
        Stream.generate(() -> AsOfScenario.random(random, 200, false)).limit(12).toList();
    List<BatchTable> joins = new ArrayList<>();
    for (AsOfScenario scenario : scenarios) {
      BatchTable left = TimeTables.table(env, AsOfScenario.LEFT, scenario.side(true));
      BatchTable right = TimeTables.table(env, AsOfScenario.RIGHT, scenario.side(false));
      joins.add(AsOfJoins.batch("join " + joins.size(), left, right, scenario.spec()));
    }
    List<List<String>> results = TimeTables.run(joins);
    for (int i = 0; i < scenarios.size(); i++) {
      AsOfScenario scenario = scenarios.get(i);
      assertThat(results.get(i)).as("%s", scenario.spec()).isEqualTo(scenario.expected());
      if (scenario.spec().tolerance() != null
          || scenario.spec().direction() == AsOf.Direction.BACKWARD) {
        assertThat(stream(scenario, random, Backend.HEAP))
            .containsExactlyInAnyOrderElementsOf(results.get(i));
      }
    }
  }

  @Property(tries = 80, seed = "2", shrinking = ShrinkingMode.OFF)
  void theStreamEqualsAScanAcrossRestartsOnTheHeap(@ForAll long seed) throws Exception {
    checkStream(new Random(seed), Backend.HEAP);
  }

  @Property(tries = 6, seed = "3", shrinking = ShrinkingMode.OFF)
  void theStreamEqualsAScanAcrossRestartsOnRocksDb(@ForAll long seed) throws Exception {
    checkStream(new Random(seed), Backend.ROCKSDB);
  }

  private static void checkStream(Random random, Backend backend) throws Exception {
    AsOfScenario scenario = AsOfScenario.random(random, 300, true);
    assertThat(stream(scenario, random, backend))
        .as("%s", scenario.spec())
        .containsExactlyInAnyOrderElementsOf(scenario.expected());
  }

  @Property(tries = 80, seed = "4", shrinking = ShrinkingMode.OFF)
  void whateverIsLateOrIdleNoRowIsWrongWithoutAReject(@ForAll long seed) throws Exception {
    Random random = new Random(seed);
    AsOfScenario scenario = AsOfScenario.random(random, 120, true);
    try (TimelineHarness join = harness(scenario, Backend.HEAP, MemorySize.MAX_VALUE)) {
      for (Input row : scenario.rows()) {
        join.send(row.left() ? 0 : 1, row.change());
        if (row.nanos() != null && random.nextInt(10) == 0) {
          join.watermark(row.nanos() / 1_000_000 - random.nextInt(4));
        } else if (random.nextInt(40) == 0) {
          join.status(0, WatermarkStatus.IDLE);
          join.status(1, WatermarkStatus.IDLE);
          join.pass(Duration.ofMillis(random.nextInt(20)));
        }
      }
      join.watermark(Long.MAX_VALUE);
      Map<String, String> sent =
          join.takeRows().stream()
              .collect(Collectors.toMap(row -> row.split(",", -1)[2], row -> row));
      List<Input> rejected =
          join.rejects().stream()
              .map(reject -> scenario.rows().get((int) reject.offset()))
              .toList();
      for (Input left : scenario.rows().stream().filter(Input::left).toList()) {
        Optional<String> result = Optional.ofNullable(sent.get(String.valueOf(left.id())));
        if (rejected.contains(left)) {
          assertThat(result).isEmpty();
        } else if (rejected.stream()
            .noneMatch(right -> !right.left() && scenario.sameKey(left, right))) {
          assertThat(result).as("%s", scenario.spec()).isEqualTo(scenario.expected(left));
        } else if (scenario.spec().how() == JoinKind.LEFT) {
          assertThat(result).isPresent();
        }
      }
    }
  }

  /** Sends the rows with true watermarks, checkpoints and restarts at random points. */
  private static List<String> stream(AsOfScenario scenario, Random random, Backend backend)
      throws Exception {
    try (TimelineHarness join =
        harness(scenario, backend, random.nextBoolean() ? LITTLE : MemorySize.MAX_VALUE)) {
      List<Input> rows = scenario.rows();
      int watermarkOdds = random.nextBoolean() ? 4 : 100;
      for (int i = 0; i < rows.size(); i++) {
        boolean left = rows.get(i).left();
        if (random.nextInt(watermarkOdds) == 0) {
          OptionalLong earliest =
              rows.subList(i, rows.size()).stream()
                  .filter(row -> row.left() == left && row.nanos() != null)
                  .mapToLong(Input::nanos)
                  .min();
          join.watermark(left ? 0 : 1, Math.floorDiv(earliest.orElse(0), 1_000_000) - 1);
        }
        join.send(left ? 0 : 1, rows.get(i).change());
        if (random.nextInt(200) == 0) {
          join.restart(1 + random.nextInt(3));
        } else if (random.nextInt(backend == Backend.HEAP ? 15 : 100) == 0) {
          join.checkpoint();
        }
      }
      join.watermark(Long.MAX_VALUE);
      assertThat(join.rejects()).isEmpty();
      return join.takeRows();
    }
  }

  private static TimelineHarness harness(AsOfScenario scenario, Backend backend, MemorySize memory)
      throws Exception {
    LiveAsOf live =
        LiveAsOf.of(
            "l", "r", BoundAsOf.of("j", AsOfScenario.LEFT, AsOfScenario.RIGHT, scenario.spec()));
    return new TimelineHarness(
        () -> live.operator("j"),
        List.of(live.left(), live.right()),
        live.join().schema(),
        backend,
        memory);
  }
}
