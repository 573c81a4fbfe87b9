package dev.tenon.operators.window;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.timeline.TimeTables;
import dev.tenon.operators.timeline.TimelineHarness;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.JoinKind;
import dev.tenon.schemas.spec.Offset;
import dev.tenon.schemas.spec.Window;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WindowOperatorsTest {
  private static final Window PAIRS =
      Window.on("t").by("k").between(Duration.ofMillis(-1), Duration.ofMillis(3));

  private TableSchema rightSchema =
      TimeTables.schema("r", "t TIMESTAMP(9), k STRING, v BIGINT").withTime("t");
  private TimelineHarness join;
  private long offset;

  @AfterEach
  void close() throws Exception {
    if (join != null) {
      join.close();
    }
  }

  @Test
  void aPairGoesOutWhenTimePassesBothRowsAndAnUnmatchedRowAfterItsWindow() throws Exception {
    start(PAIRS);
    left("10,A,1", "10,B,2");
    right("12,A,7");
    join.watermark(12);
    assertThat(join.takeOutput()).containsExactly("10,A,1,12,7", "<9>");
    join.watermark(13);
    assertThat(join.takeOutput()).containsExactly("10,B,2,,", "<10>");
  }

  @Test
  void unmatchedRowsGoOutWhenAllInputHasBeenIdleForTheWindow() throws Exception {
    start(PAIRS.how(JoinKind.FULL));
    left("10,A,1");
    right("10,B,7");
    join.idleFor(Duration.ofMillis(2));
    assertThat(join.takeRows()).isEmpty();
    join.pass(Duration.ofMillis(1));
    assertThat(join.takeRows()).containsExactlyInAnyOrder("10,A,1,,", ",B,,10,7");

    right("12,A,8");
    left("11,B,2");
    join.watermark(12);
    join.pass(Duration.ofSeconds(1));
    assertThat(join.takeRows()).containsExactly("11,B,2,10,7");
    assertThat(join.rejects())
        .map(
            reject ->
                TimeTables.fromJson(reject.correction().sent())
                    + " -> "
                    + TimeTables.fromJson(reject.correction().correct()))
        .containsExactly(",B,,10,7 -> 11,B,2,10,7", "10,A,1,, -> 10,A,1,12,8");
  }

  @Test
  void aReplayWithOtherRightRowsNeitherLosesNorRepeatsALeftRow() throws Exception {
    start(PAIRS);
    left("10,A,1", "10,B,2", "10,C,3");
    right("11,B,7", "11,C,5");
    join.watermark(12);
    assertThat(join.takeRows()).containsExactlyInAnyOrder("10,B,2,11,7", "10,C,3,11,5");

    join.replay(
        List.of(
            TimeTables.rows(WindowScenario.LEFT, "10,A,1", "10,B,2", "10,C,3"),
            TimeTables.rows(rightSchema, "11,A,8", "11,C,5")));
    right("13,C,6");
    join.watermark(20);
    assertThat(join.takeRows())
        .containsExactlyInAnyOrder(
            "10,A,1,11,8", "history 10,B,2,,", "history 10,C,3,11,5", "10,C,3,13,6");
  }

  @Test
  void aReplayWithOtherLeftRowsNeitherLosesNorRepeatsARightRow() throws Exception {
    start(PAIRS.how(JoinKind.RIGHT));
    left("10,B,2", "10,C,3");
    right("11,A,8", "11,B,7", "11,C,5", "11,D,4");
    join.watermark(11);
    assertThat(join.takeRows()).containsExactlyInAnyOrder("10,B,2,11,7", "10,C,3,11,5");

    join.replay(
        List.of(
            TimeTables.rows(WindowScenario.LEFT, "10,A,1", "10,C,3"),
            TimeTables.rows(rightSchema, "11,A,8", "11,B,7", "11,C,5", "11,D,4")));
    join.watermark(20);
    assertThat(join.takeRows())
        .containsExactlyInAnyOrder(
            "10,A,1,11,8", "history ,B,,11,7", "history 10,C,3,11,5", ",D,,11,4");
  }

  @Test
  void aLateRowIsJoinedUnlessItsPartnersAreGone() throws Exception {
    start(PAIRS);
    left("10,A,1");
    right("9,B,6", "11,C,5");
    join.watermark(11);
    right("10,A,7");
    left("10,B,2", "11,C,3");
    join.pass(Duration.ofSeconds(1));
    assertThat(join.takeRows()).containsExactlyInAnyOrder("10,A,1,10,7", "11,C,3,11,5");
    assertThat(join.rejects())
        .extracting(Reject::table, Reject::offset)
        .containsExactly(tuple("l", 4L));
  }

  @Test
  void aggregatesGoOutAfterTheWindowAndASumThatIsTooLargeIsAReject() throws Exception {
    start(PAIRS.aggregate("total", "sum(v)"));
    left("10,A,1", "10,B,2");
    right("8,A,1", "9,A,2", "13,A,4", "14,A,8", "10,B,1", "11,B," + Long.MAX_VALUE);
    join.watermark(12);
    assertThat(join.takeOutput()).containsExactly("<9>");
    join.watermark(13);
    assertThat(join.takeOutput()).containsExactly("10,A,1,6", "<10>");
    assertThat(join.rejects())
        .singleElement()
        .extracting(Reject::reason)
        .asString()
        .contains("does not fit BIGINT");
  }

  @Test
  void aDeleteOnTheRightIsNoRow() throws Exception {
    rightSchema = rightSchema.withKey(List.of("k"));
    start(PAIRS.how(JoinKind.FULL));
    left("10,A,1");
    right("10,A,7");
    join.send(
        1, new Change(Change.Kind.DELETE, TimeTables.row(rightSchema, "11,A,"), 0, offset++, 0));
    join.watermark(Long.MAX_VALUE);
    assertThat(join.takeRows()).containsExactly("10,A,1,10,7");
  }

  @Test
  void aPrevailingWindowKeepsOneRightRowAKey() throws Exception {
    start(PAIRS.aggregate("high", "max(v)").withPrevailing());
    right("0,A,1");
    left("0,A,1");
    long oneRow = join.stateLongAfter(0);
    for (int time = 50_000_000; time < 50_001_000; time++) {
      right(time + ",A," + -time);
      left(time + ",A,1");
    }
    assertThat(join.stateLongAfter(50_001_000)).isLessThan(oneRow + 16);
  }

  @Test
  void aWindowAndItsMonotonicQueueNeedNotFitInMemory() throws Exception {
    StreamExecutionEnvironment env = TimeTables.batchEnvironment(1);
    String padding = "x".repeat(500);
    BatchTable left =
        TimeTables.table(
            env, TimeTables.schema("l", "t BIGINT"), List.of("19999", "29999", "30000", "25000"));
    BatchTable right =
        TimeTables.table(
            env,
            TimeTables.schema("r", "t BIGINT, v STRING"),
            IntStream.rangeClosed(0, 30_000)
                .mapToObj(t -> t + "," + (t < 30_000 ? 100_000 + t : 0) + padding)
                .toList());
    Window spec =
        Window.on("t")
            .between(Offset.parse("-19999"), Window.NOW)
            .aggregate("n", "count(*)")
            .aggregate("low", "min(v)");
    assertThat(TimeTables.run(WindowScenario.step(spec).batch("j", left, right)))
        .map(row -> row.replace(padding, ""))
        .containsExactly(
            "19999,20000,100000", "29999,20000,110000", "30000,20000,0", "25000,20000,105001");
  }

  private void start(Window spec) throws Exception {
    join =
        WindowScenario.harness(
            spec, rightSchema, TimelineHarness.Backend.HEAP, MemorySize.MAX_VALUE);
  }

  private void left(String... rows) throws Exception {
    send(0, WindowScenario.LEFT, rows);
  }

  private void right(String... rows) throws Exception {
    send(1, rightSchema, rows);
  }

  private void send(int input, TableSchema schema, String... rows) throws Exception {
    for (String row : rows) {
      join.send(input, new Change(Change.Kind.PUT, TimeTables.row(schema, row), 0, offset++, 0));
    }
  }
}
