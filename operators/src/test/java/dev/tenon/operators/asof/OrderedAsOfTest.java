package dev.tenon.operators.asof;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.batch.BatchJob;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.ListScan;
import dev.tenon.operators.batch.WrongGuess;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.spec.Tolerance;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.runtime.client.JobExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The join of scans gives the rows of a naive search, or says that its guess was wrong. */
class OrderedAsOfTest {
  private static final LocalDateTime OPEN = LocalDateTime.of(2024, 3, 4, 9, 29, 30);

  /** A key of -1 or a time of -1 is null. Times are milliseconds. */
  private record Tick(int key, long time, String value) {
    String line() {
      String name = key < 0 ? "" : (key % 2 == 0 ? "K" : "a long key ") + key;
      return (time < 0
              ? ""
              : OPEN.plusNanos(time * 1_000_000).format(DateTimeFormatter.ISO_LOCAL_DATE_TIME))
          + ","
          + name
          + ","
          + value;
    }
  }

  enum Shape {
    ORDERED,
    NEARLY_ORDERED,
    BROKEN_IN_THE_LAST_ROW,
    ONE_ROW_ASTRAY,
    SHUFFLED
  }

  @ParameterizedTest
  @EnumSource
  void rowsAreRightOrTheGuessIsRefused(Shape shape) throws Exception {
    int joined = 0;
    for (int seed = 0; seed < 12; seed++) {
      Random random = new Random(seed * 31L + shape.ordinal());
      int keys = 1 + random.nextInt(30);
      boolean spoilsLeft = random.nextBoolean();
      List<Tick> left =
          ticks(
              random,
              20 + random.nextInt(1500),
              keys,
              shape == Shape.NEARLY_ORDERED || spoilsLeft ? shape : Shape.ORDERED);
      List<Tick> right =
          ticks(
              random,
              20 + random.nextInt(3000),
              keys,
              shape == Shape.NEARLY_ORDERED || !spoilsLeft ? shape : Shape.ORDERED);
      AsOf spec = AsOf.on("ts").by("k");
      spec = random.nextBoolean() ? spec : spec.withoutExactMatches();
      spec = random.nextInt(3) > 0 ? spec : spec.how(JoinKind.INNER);
      spec = random.nextInt(3) > 0 ? spec : spec.tolerance(Duration.ofSeconds(random.nextInt(9)));
      if (seed % 2 == 1) {
        spec =
            spec.horizons(
                random
                    .ints(3, -40, 40)
                    .distinct()
                    .mapToObj(steps -> Duration.ofMillis(125L * steps))
                    .toArray(Duration[]::new));
      }
      joined +=
          check(
                  left,
                  right,
                  spec,
                  1 + random.nextInt(4),
                  40 + random.nextInt(60),
                  1 + random.nextInt(6))
              ? 1
              : 0;
    }
    if (shape == Shape.ORDERED || shape == Shape.NEARLY_ORDERED) {
      assertThat(joined).as("joins that needed no sort").isEqualTo(12);
    }
  }

  @ParameterizedTest
  @EnumSource
  void filesInOrderOfKeyAndTimeGiveTheRowsOfTheSort(AsOf.Direction direction) throws Exception {
    Random random = new Random(direction.ordinal());
    Function<List<Tick>, List<String>> byKey =
        ticks ->
            ticks.stream()
                .filter(tick -> tick.key >= 0 && tick.time >= 0)
                .sorted(Comparator.comparing(tick -> tick.line().split(",", -1)[1]))
                .map(Tick::line)
                .toList();
    List<String> left = byKey.apply(ticks(random, 900, 12, Shape.ORDERED));
    List<String> right = byKey.apply(ticks(random, 2000, 10, Shape.ORDERED));
    AsOf spec =
        switch (direction) {
          case BACKWARD -> AsOf.on("ts").by("k");
          case FORWARD -> AsOf.on("ts").by("k").forward();
          case NEAREST -> AsOf.on("ts").by("k").nearest();
        };
    BatchJob job = new BatchJob(3);
    try (ListScan l = ListScan.of("l", "ts,k,a", left, 50, 3);
        ListScan r = ListScan.of("r", "ts,k,b", right, 50, 4)) {
      Supplier<List<String>> sorted =
          job.collect(
              AsOfJoins.batch(
                  "sorted", job.table(l.schema(), left), job.table(r.schema(), right), spec));
      BatchTable walked =
          AsOfJoins.inKeyOrder(
                  job.env(), "j", List.of(l, r), BoundAsOf.of("j", l.schema(), r.schema(), spec))
              .orElseThrow();
      assertThat(job.run(walked)).hasSize(left.size()).isEqualTo(sorted.get());
      assertThat(job.accumulator(Tally.What.ROWS_IN.of("r"))).isEqualTo((long) right.size());
    }
  }

  @Test
  void aKeyFromLongAgoOutlastsTheWindowAndReachesLaterRanges() throws Exception {
    List<Tick> right = new ArrayList<>(List.of(new Tick(7, 0, "only at the open")));
    for (int i = 1; i < 700_000; i++) {
      right.add(new Tick(i % 5, i / 3, "q" + i));
    }
    Random random = new Random(1);
    List<Tick> left =
        IntStream.range(0, 3000)
            .mapToObj(i -> new Tick(random.nextInt(9), i * 80L, "t" + i))
            .toList();
    assertThat(check(left, right, AsOf.on("ts").by("k").withoutExactMatches(), 2, 4096, 10))
        .isTrue();
    List<Tick> spread =
        IntStream.range(0, 700_000).mapToObj(i -> new Tick(i % 2000, i / 3, "q" + i)).toList();
    AsOf farApart = AsOf.on("ts").by("k").horizons(Duration.ofSeconds(5), Duration.ofSeconds(-25));
    assertThat(check(left, spread, farApart, 2, 4096, 10)).isTrue();
  }

  /** Some keys have rows in only one stretch of time, and some rows have no key or no time. */
  private static List<Tick> ticks(Random random, int count, int keys, Shape shape) {
    List<Tick> ticks = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      long time = 90_000L * i / count / 250 * 250;
      int key =
          random.nextInt(20) == 0
              ? keys + (int) (time / 30_000 + random.nextInt(2))
              : random.nextInt(keys);
      ticks.add(
          new Tick(
              random.nextInt(50) == 0 ? -1 : key,
              random.nextInt(50) == 0 ? -1 : time,
              "a value of row " + i));
    }
    switch (shape) {
      case ORDERED -> {}
      case NEARLY_ORDERED ->
          IntStream.range(0, count / 4)
              .forEach(i -> Collections.shuffle(ticks.subList(4 * i, 4 * i + 4), random));
      case BROKEN_IN_THE_LAST_ROW -> ticks.add(new Tick(0, random.nextInt(80_000), "last"));
      case ONE_ROW_ASTRAY ->
          ticks.add(random.nextInt(count), new Tick(0, random.nextInt(90_000), "astray"));
      case SHUFFLED -> Collections.shuffle(ticks.subList(count / 2, count), random);
    }
    return ticks;
  }

  /** Returns whether the join ran to its end. */
  private static boolean check(
      List<Tick> left, List<Tick> right, AsOf spec, int tasks, int blockRows, int pieceBlocks)
      throws Exception {
    BatchJob job = new BatchJob(tasks);
    try (ListScan l =
            ListScan.of(
                "l", "ts,k,a", left.stream().map(Tick::line).toList(), blockRows, pieceBlocks);
        ListScan r =
            ListScan.of(
                "r", "ts,k,b", right.stream().map(Tick::line).toList(), blockRows, pieceBlocks)) {
      Optional<BatchTable> joined =
          AsOfJoins.inTimeOrder(
              job.env(), "j", List.of(l, r), BoundAsOf.of("j", l.schema(), r.schema(), spec));
      if (joined.isEmpty()) {
        return false;
      }
      List<String> expected = naive(left, right, spec);
      assertThat(job.run(joined.get())).isEqualTo(expected);
      assertThat(job.accumulator(Tally.What.ROWS_IN.of("l"))).isEqualTo((long) left.size());
      assertThat(job.accumulator(Tally.What.ROWS_IN.of("r"))).isEqualTo((long) right.size());
      assertThat(job.accumulator(Tally.What.NULL_RIGHT.of("j")))
          .isEqualTo(right.stream().filter(tick -> tick.key < 0 || tick.time < 0).count());
      assertThat(job.accumulator(Tally.What.UNMATCHED_LEFT.of("j")))
          .isEqualTo(
              left.size() - expected.stream().filter(row -> row.split(",").length > 3).count());
      return true;
    } catch (JobExecutionException e) {
      assertThat(e).hasRootCauseInstanceOf(WrongGuess.class);
      return false;
    }
  }

  private static List<String> naive(List<Tick> left, List<Tick> right, AsOf spec) {
    Map<Integer, TreeMap<Long, String>> byKey = new HashMap<>();
    right.stream()
        .filter(tick -> tick.key >= 0 && tick.time >= 0)
        .forEach(
            tick ->
                byKey.computeIfAbsent(tick.key, key -> new TreeMap<>()).put(tick.time, tick.value));
    long tolerance =
        spec.tolerance() instanceof Tolerance.OfTime time
            ? time.duration().toMillis()
            : Long.MAX_VALUE;
    List<Long> offsets =
        spec.horizons().isEmpty()
            ? List.of(0L)
            : spec.horizons().stream()
                .map(offset -> offset.amount().longValue() / 1_000_000)
                .toList();
    List<String> rows = new ArrayList<>();
    for (Tick tick : left) {
      List<String> values = new ArrayList<>();
      for (long offset : offsets) {
        long time = tick.time + offset;
        Map.Entry<Long, String> match =
            byKey
                .getOrDefault(tick.key, new TreeMap<>())
                .floorEntry(spec.exactMatches() ? time : time - 1);
        values.add(
            tick.time >= 0 && match != null && time - match.getKey() <= tolerance
                ? match.getValue()
                : "");
      }
      if (spec.how() == JoinKind.LEFT || !values.stream().allMatch(String::isEmpty)) {
        rows.add(tick.line() + "," + String.join(",", values));
      }
    }
    return rows;
  }
}
