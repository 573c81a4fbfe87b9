package dev.tenon.operators.asof;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.asof.AsOfScenario.Input;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.timeline.Delivery;
import dev.tenon.operators.timeline.TimeTables;
import dev.tenon.operators.timeline.TimelineHarness;
import dev.tenon.operators.timeline.TimelineHarness.Backend;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.JoinKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

class AsOfPropertiesTest {
  @Property(tries = 2, seed = "1", shrinking = ShrinkingMode.OFF)
  void batchEqualsAScanAndTheStream(@ForAll long seed) throws Exception {
    Random random = new Random(seed);
    StreamExecutionEnvironment env = TimeTables.batchEnvironment(2 + random.nextInt(2));
    List<AsOfScenario> scenarios =
        Stream.generate(() -> AsOfScenario.random(random, 200, false)).limit(24).toList();
    List<BatchTable> joins = new ArrayList<>();
    for (AsOfScenario scenario : scenarios) {
      BatchTable left = TimeTables.table(env, AsOfScenario.LEFT, scenario.side(true));
      BatchTable right = TimeTables.table(env, scenario.right(), scenario.side(false));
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

  @Property(tries = 120, seed = "2", shrinking = ShrinkingMode.OFF)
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

  @Property(tries = 60, seed = "5", shrinking = ShrinkingMode.OFF)
  void anEarlyJoinEndsWithTheRowsOfAScanAndRepeatsNone(@ForAll long seed) throws Exception {
    Random random = new Random(seed);
    AsOfScenario scenario = AsOfScenario.random(random, 200, true).early();
    List<String> changes;
    if (random.nextBoolean()) {
      changes = stream(scenario, random, Backend.HEAP);
    } else {
      try (TimelineHarness join = harness(scenario, Backend.HEAP, MemorySize.MAX_VALUE)) {
        new Delivery(scenario.rows(), random).withSilences(join);
        assertThat(join.rejects()).isEmpty();
        changes = join.takeRows();
      }
    }
    Map<String, String> table = new HashMap<>();
    for (String change : changes) {
      if (change.startsWith("delete ")) {
        assertThat(table.remove(idOf(change))).isNotNull();
      } else {
        assertThat(table.put(idOf(change), change)).isNotEqualTo(change);
      }
    }
    assertThat(table.values())
        .as("%s", scenario.spec())
        .containsExactlyInAnyOrderElementsOf(scenario.expected());
  }

  @Property(tries = 80, seed = "4", shrinking = ShrinkingMode.OFF)
  void whateverIsLateOrIdleNoRowIsWrongWithoutAReject(@ForAll long seed) throws Exception {
    Random random = new Random(seed);
    AsOfScenario scenario = AsOfScenario.random(random, 120, true);
    try (TimelineHarness join = harness(scenario, Backend.HEAP, MemorySize.MAX_VALUE)) {
      new Delivery(scenario.rows(), random).withSilences(join);
      Map<String, String> sent = byId(join.takeRows());
      List<Input> rejected = rejected(scenario, join);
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

  @Property(tries = 120, seed = "6", shrinking = ShrinkingMode.OFF)
  void theRejectsCorrectEveryRowThatASilenceMadeWrong(@ForAll long seed) throws Exception {
    Random random = new Random(seed);
    AsOfScenario scenario = withLateRightRowsServing(AsOfScenario.random(random, 120, true));
    try (TimelineHarness join =
        harness(
            scenario,
            Backend.HEAP,
            random.nextBoolean() ? Delivery.LITTLE : MemorySize.MAX_VALUE)) {
      new Delivery(scenario.rows(), random).withSilences(join);
      Map<String, String> sent = byId(join.takeRows());
      Map<String, String> corrected = new HashMap<>(sent);
      join.rejects().stream()
          .map(Reject::correction)
          .filter(Objects::nonNull)
          .forEach(
              rows -> {
                String was = rows.sent() == null ? null : TimeTables.fromJson(rows.sent());
                String is = rows.correct() == null ? null : TimeTables.fromJson(rows.correct());
                String id = idOf(requireNonNullElse(is, String.valueOf(was)));
                assertThat(was).isEqualTo(sent.get(id));
                corrected.compute(id, (key, old) -> is);
              });
      List<Input> rejected = rejected(scenario, join);
      assertThat(corrected.values())
          .as("%s", scenario.spec())
          .containsExactlyInAnyOrderElementsOf(
              scenario.rows().stream()
                  .filter(row -> row.left() && !rejected.contains(row))
                  .flatMap(left -> scenario.expected(left).stream())
                  .toList());
    }
  }

  /** Only a join that looks ahead without horizons sets a late right row wholly aside. */
  private static AsOfScenario withLateRightRowsServing(AsOfScenario scenario) {
    AsOf spec = scenario.spec();
    return spec.direction() == AsOf.Direction.BACKWARD || !spec.horizons().isEmpty()
        ? scenario
        : new AsOfScenario(spec.horizons(Duration.ZERO), scenario.rows());
  }

  private static List<Input> rejected(AsOfScenario scenario, TimelineHarness join) {
    return join.rejects().stream()
        .map(reject -> scenario.rows().get((int) reject.offset()))
        .toList();
  }

  private static Map<String, String> byId(List<String> rows) {
    return rows.stream().collect(Collectors.toMap(AsOfPropertiesTest::idOf, row -> row));
  }

  private static String idOf(String row) {
    return row.split(",", -1)[2];
  }

  private static List<String> stream(AsOfScenario scenario, Random random, Backend backend)
      throws Exception {
    try (TimelineHarness join =
        harness(scenario, backend, random.nextBoolean() ? Delivery.LITTLE : MemorySize.MAX_VALUE)) {
      new Delivery(scenario.rows(), random).inTime(join, backend == Backend.HEAP ? 15 : 100);
      join.watermark(Long.MAX_VALUE);
      assertThat(join.rejects()).isEmpty();
      return join.takeRows();
    }
  }

  private static TimelineHarness harness(AsOfScenario scenario, Backend backend, MemorySize memory)
      throws Exception {
    LiveAsOf live =
        LiveAsOf.of(
            "l", "r", BoundAsOf.of("j", AsOfScenario.LEFT, scenario.right(), scenario.spec()));
    return new TimelineHarness(
        () -> live.operator("j"),
        List.of(live.left(), live.right()),
        live.join().schema(),
        backend,
        memory);
  }
}
