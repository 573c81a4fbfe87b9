package dev.tenon.operators.equi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.operators.batch.BatchJob;
import dev.tenon.operators.batch.BatchSettings;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.ListScan;
import dev.tenon.operators.batch.sort.PositionSort;
import dev.tenon.operators.rows.KeySample;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.api.common.BatchShuffleMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class EquiJoinsTest {
  private static final long SMALL = 100;
  private static final long LARGE = 1L << 32;

  @ParameterizedTest(name = "{0} tasks, left of {1} bytes, right of {2}")
  @CsvSource({
    "3, 4000000000, 100",
    "3, 100, 4000000000",
    "3, 5000000000, 4000000000",
    "2, 4000000000, 5000000000",
    "1, 100, 100",
    "1, 100, 4000000000"
  })
  void everyKindAndPlanAgreesWithNestedLoops(int tasks, long leftBytes, long rightBytes)
      throws Exception {
    Random random = new Random(leftBytes + tasks);
    List<String> leftRows = NaiveJoin.randomRows(random, 120, 90, "l");
    List<String> rightRows = NaiveJoin.randomRows(random, 100, 90, "r");
    BatchJob job = new BatchJob(tasks);
    BatchTable left =
        BatchJob.seeming(leftBytes, job.table(BatchJob.schema("l", "k,a", leftRows), leftRows));
    BatchTable right =
        BatchJob.seeming(rightBytes, job.table(BatchJob.schema("r", "k,b", rightRows), rightRows));
    Map<EquiJoin, Supplier<List<String>>> results = new LinkedHashMap<>();
    for (JoinKind how : JoinKind.values()) {
      EquiJoin spec =
          random.nextInt(3) == 0
              ? EquiJoin.on("k").how(how).withNullsEqual()
              : EquiJoin.on("k").how(how);
      results.put(spec, job.collect(EquiJoins.join(how.name(), left, right, spec).table()));
    }
    check(job, results, leftRows, rightRows);
  }

  enum Shape {
    ORDERED,
    NEARLY_ORDERED,
    BROKEN_IN_THE_LAST_ROW,
    SHUFFLED
  }

  @ParameterizedTest
  @CsvSource({"ORDERED, 3", "NEARLY_ORDERED, 2", "BROKEN_IN_THE_LAST_ROW, 1", "SHUFFLED, 3"})
  void aLeftSideThatTheTasksReadThemselvesAgreesWithNestedLoops(Shape shape, int tasks)
      throws Exception {
    Random random = new Random(shape.ordinal());
    List<String> leftRows = shaped(NaiveJoin.randomRows(random, 900, 300, "l"), shape, random);
    List<String> rightRows = shaped(NaiveJoin.randomRows(random, 500, 300, "r"), shape, random);
    BatchJob job = new BatchJob(tasks);
    BatchTable right = job.table(BatchJob.schema("r", "k,b", rightRows), rightRows);
    Map<EquiJoin, Supplier<List<String>>> results = new LinkedHashMap<>();
    try (ListScan left = ListScan.of("l", "k,a", leftRows, 1 + random.nextInt(290), 1)) {
      for (JoinKind how : JoinKind.values()) {
        EquiJoin spec = EquiJoin.on("k").how(how);
        BatchTable joined = EquiJoins.ofScan(how.name(), left, right, spec).orElseThrow().table();
        assertThat(joined.inOrder()).isTrue();
        results.put(spec, job.collect(joined));
      }
      check(job, results, leftRows, rightRows);
    }
    assertThat(job.accumulator(Tally.What.ROWS_IN.of("l")))
        .isEqualTo((long) results.size() * leftRows.size());
  }

  private static List<String> shaped(List<String> shuffled, Shape shape, Random random) {
    List<String> rows = new ArrayList<>(shuffled);
    if (shape != Shape.SHUFFLED) {
      Collections.sort(rows);
    }
    for (int i = 0; shape == Shape.NEARLY_ORDERED && i + 4 <= rows.size(); i += 4) {
      Collections.shuffle(rows.subList(i, i + 4), random);
    }
    if (shape == Shape.BROKEN_IN_THE_LAST_ROW) {
      rows.add(rows.remove(rows.size() / 2));
    }
    return rows;
  }

  private static void check(
      BatchJob job,
      Map<EquiJoin, Supplier<List<String>>> results,
      List<String> leftRows,
      List<String> rightRows)
      throws Exception {
    job.run();
    results.forEach(
        (spec, rows) -> {
          NaiveJoin expected = NaiveJoin.of(leftRows, rightRows, spec);
          String name = spec.how().name();
          assertThat(rows.get()).as(name).isEqualTo(expected.rows());
          assertThat(job.accumulator(Tally.What.UNMATCHED_LEFT.of(name)))
              .as(name)
              .isEqualTo(expected.unmatchedLeft());
          assertThat(job.accumulator(Tally.What.UNMATCHED_RIGHT.of(name)))
              .as(name)
              .isEqualTo(expected.unmatchedRight());
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"ALL_EXCHANGES_BLOCKING", "ALL_EXCHANGES_PIPELINED"})
  void oneTableMayFeedBothSidesOfJoinsThatMeetAgain(BatchShuffleMode mode) throws Exception {
    // Far more bytes than the network buffers hold, so that an unread input would stall its sender.
    List<String> rows = IntStream.range(0, 3000).mapToObj(i -> i + "," + "x".repeat(2000)).toList();
    BatchJob job =
        new BatchJob(2, BatchSettings.defaults().set(ExecutionOptions.BATCH_SHUFFLE_MODE, mode));
    BatchTable table = job.table(BatchJob.schema("t", "k,v", rows), rows);
    EquiJoin semi = EquiJoin.on("k").how(JoinKind.SEMI);
    BatchTable broadcast = EquiJoins.join("a", table, BatchJob.seeming(SMALL, table), semi).table();
    BatchTable shuffled =
        EquiJoins.join(
                "b", BatchJob.seeming(LARGE, broadcast), BatchJob.seeming(LARGE, table), semi)
            .table();

    assertThat(job.run(PositionSort.restore(shuffled))).isEqualTo(rows);
  }

  @Test
  void aSmallRightSideKeepsTheOrderWithoutAShuffle() {
    BatchJob job = new BatchJob(2);
    BatchTable trades = BatchJob.seeming(LARGE, job.table("trades", "k,a", "1,x"));
    BatchTable names = job.table("names", "k,b", "1,y");

    assertThat(EquiJoins.join("j", trades, names, EquiJoin.on("k")).table().inOrder()).isTrue();
    assertThat(EquiJoins.join("j", trades, names, EquiJoin.on("k")).description().get(0))
        .startsWith("names is held in one hash table")
        .endsWith("without a shuffle");
  }

  @Test
  void compoundKeysOfOtherNamesMatchByValue() throws Exception {
    BatchJob job = new BatchJob(2);
    BatchTable left = job.table("l", "p,q,v", "ab,1,x", "a,2,y", "a,,z");
    BatchTable right = job.table("r", "p,n,v", "a,2.0,Y", "b,1.5,W", "a,,Z");
    EquiJoin spec = EquiJoin.on(List.of("p", "q"), List.of("p", "n")).how(JoinKind.FULL);
    BatchTable joined = EquiJoins.join("j", left, right, spec).table();

    assertThat(joined.schema().names()).containsExactly("p", "q", "v", "n", "v_right");
    assertThat(job.run(joined))
        .containsExactly("ab,1,x,,", "a,2,y,2.0,Y", "a,,z,,", "b,,,1.5,W", "a,,,,Z");
    assertThat(job.accumulator(Tally.What.NULL_LEFT.of("j"))).isEqualTo(1L);
    assertThat(job.accumulator(Tally.What.NULL_RIGHT.of("j"))).isEqualTo(1L);
  }

  @Test
  void keepsAKeyOfEachSideForWhenNothingMatches() throws Exception {
    BatchJob job = new BatchJob(2);
    BatchTable joined =
        EquiJoins.join(
                "j",
                job.table("l", "k,a", ",x", "VOD.L,y"),
                job.table("r", "k,b", "vod,z"),
                EquiJoin.on("k"))
            .table();

    assertThat(job.run(joined)).isEmpty();
    assertThat(job.accumulator(KeySample.left("j"))).isEqualTo("\"VOD.L\"");
    assertThat(job.accumulator(KeySample.right("j"))).isEqualTo("\"vod\"");
  }

  @Test
  void validationRefusesARepeatedKeyEvenWithoutAMatch() {
    BatchJob job = new BatchJob(2);
    BatchTable left = job.table("l.csv", "k,a", "K7,x", "K1,y", "K7,z");
    BatchTable joined =
        EquiJoins.join(
                "j",
                left,
                job.table("r.csv", "k,b", "K1,p"),
                EquiJoin.on("k").validate(EquiJoin.Cardinality.ONE_TO_ONE))
            .table();

    assertThatThrownBy(() -> job.run(joined))
        .rootCause()
        .isInstanceOf(UserException.class)
        .hasMessageContaining("\"K7\" occurs more than once in l.csv");
  }

  @Test
  void validationAllowsRepeatsOnTheManySideAndRepeatedNulls() throws Exception {
    BatchJob job = new BatchJob(2);
    BatchTable left = job.table("l", "k,a", "1,x", "1,y");
    BatchTable right = job.table("r", "k,b", ",p", "1,q", ",r");

    assertThat(
            job.run(
                EquiJoins.join(
                        "j",
                        left,
                        right,
                        EquiJoin.on("k").validate(EquiJoin.Cardinality.MANY_TO_ONE))
                    .table()))
        .containsExactly("1,x,q", "1,y,q");
  }
}
