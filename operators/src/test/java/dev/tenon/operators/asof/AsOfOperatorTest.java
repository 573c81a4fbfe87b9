package dev.tenon.operators.asof;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus.ACTIVE;
import static org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus.IDLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.timeline.TimeTables;
import dev.tenon.operators.timeline.TimedInput;
import dev.tenon.operators.timeline.TimelineHarness;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.AsOf;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.configuration.MemorySize;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class AsOfOperatorTest {
  private static final AsOf BACKWARD = AsOf.on("t").by("k");
  private static final AsOf FORWARD = BACKWARD.forward().tolerance(Duration.ofMillis(10));

  private static final TableSchema RIGHT =
      TimeTables.schema("r", "t TIMESTAMP(9), k STRING, v INT").withTime("t");

  private static final TableSchema KNOWN =
      TimeTables.schema("r", "t TIMESTAMP(9), k STRING, known TIMESTAMP(9)").withTime("known");

  private TableSchema leftSchema = AsOfScenario.LEFT;
  private TableSchema rightSchema = RIGHT;
  private TimelineHarness join;
  private long offset;

  @AfterEach
  void close() throws Exception {
    if (join != null) {
      join.close();
    }
  }

  @Test
  void aLeftRowGoesOutWhenBothInputsHavePassedIt() throws Exception {
    start(BACKWARD);
    left("6,A,1");
    right("9,A,90", "5,A,50", "3,A,30");
    join.watermark(0, 20);
    join.watermark(1, 5);
    assertThat(join.takeOutput()).containsExactly("<5>");
    join.watermark(1, 6);
    assertThat(join.takeOutput()).containsExactly("6,A,1,50", "<6>");
  }

  @Test
  void aLateLeftRowIsJoinedUnlessItIsOlderThanTheKeptRightRow() throws Exception {
    start(BACKWARD);
    right("1,A,10", "5,A,50");
    join.watermark(8);
    join.restart(2);
    left("4,A,1", "5,A,2", "4,B,3");
    join.pass(Duration.ofSeconds(1));
    assertThat(join.takeRows()).containsExactlyInAnyOrder("5,A,2,50", "4,B,3,");
    assertThat(join.rejects()).hasSize(1);
    Reject reject = join.rejects().get(0);
    assertThat(reject)
        .extracting(Reject::table, Reject::partition, Reject::offset)
        .containsExactly("l", 0, 2L);
    assertThat(new String(reject.value(), UTF_8))
        .isEqualTo("{\"t\":\"1970-01-01T00:00:00.004\",\"k\":\"A\",\"id\":1}");
  }

  @Test
  void aLateRightRowServesLaterRowsAndIsARejectIfOneWasSentWithoutIt() throws Exception {
    start(BACKWARD);
    left("5,A,1", "5,B,2");
    join.watermark(8);
    right("5,A,50", "6,B,60");
    left("9,A,3", "9,B,4");
    join.watermark(9);
    assertThat(join.takeRows())
        .containsExactlyInAnyOrder("5,A,1,", "5,B,2,", "9,A,3,50", "9,B,4,60");
    assertThat(join.rejects()).extracting(Reject::offset).containsExactly(2L);
  }

  @Test
  void computedRowsOfOneTimeGoByArrivalAcrossARestart() throws Exception {
    start(BACKWARD);
    for (String row : List.of("5,A,3", "5,A,1", "5,A,2")) {
      join.send(1, Change.put(TimeTables.row(rightSchema, row)));
      join.restart(1);
    }
    left("5,A,1");
    join.watermark(5);
    assertThat(join.takeRows()).containsExactly("5,A,1,2");
  }

  @Test
  void historyForOtherStepsAndLoadMarkersArePassedOver() throws Exception {
    start(BACKWARD);
    join.send(0, Change.LOADED);
    join.send(0, new Change(Change.Kind.PUT, TimeTables.row(leftSchema, "5,A,1"), 0, 0, 2));
    join.watermark(5);
    assertThat(join.takeOutput()).containsExactly("<5>");
  }

  @Test
  void aReplayWithOtherRightRowsNeitherLosesNorRepeatsALeftRow() throws Exception {
    start(FORWARD);
    left("3,A,1", "5,A,2", "5,B,3");
    right("4,A,40", "6,B,60");
    join.watermark(7);
    assertThat(join.takeRows()).containsExactlyInAnyOrder("3,A,1,40", "5,B,3,60");

    List<byte[]> lefts = TimeTables.rows(leftSchema, "3,A,1", "5,A,2", "5,B,3");
    join.replay(List.of(lefts, TimeTables.rows(rightSchema, "6,A,61")));
    assertThat(join.takeRows()).containsExactly("history 3,A,1,61", "5,A,2,61");
    join.replay(List.of(lefts, List.of()));
    left("8,B,4");
    right("9,B,90");
    join.watermark(20);
    assertThat(join.takeRows())
        .containsExactlyInAnyOrder(
            "history 3,A,1,", "history 5,A,2,", "history 5,B,3,90", "8,B,4,90");
  }

  @Test
  void aDeleteEndsAKeysVersion() throws Exception {
    rightSchema = rightSchema.withKey(List.of("k"));
    start(BACKWARD);
    right("1,A,10");
    join.send(
        1, new Change(Change.Kind.DELETE, TimeTables.row(rightSchema, "5,A,"), 0, offset++, 0));
    right("7,A,70");
    left("4,A,1", "5,A,2", "7,A,3");
    join.watermark(7);
    assertThat(join.takeRows()).containsExactly("4,A,1,10", "5,A,2,", "7,A,3,70");
  }

  @Test
  void timeMovesToTheNewestRowWhenAllInputsAreIdle() throws Exception {
    start(BACKWARD);
    left("6,A,1");
    right("5,A,50", "9,B,90");
    join.restart(1);
    join.status(0, IDLE);
    assertThat(join.takeOutput()).isEmpty();
    join.status(1, IDLE);
    assertThat(join.takeOutput()).containsExactly("6,A,1,50", "<9>", "<idle>");
    join.status(0, ACTIVE);
    left("12,B,2");
    join.watermark(0, 12);
    assertThat(join.takeOutput()).containsExactly("<active>", "12,B,2,90", "<12>");
  }

  @Test
  void aRowFromAnInputThatStaysIdleIsNotLeftWaiting() throws Exception {
    start(BACKWARD);
    join.status(0, IDLE);
    join.status(1, IDLE);
    left("6,A,1");
    join.pass(Duration.ofSeconds(1));
    join.pass(Duration.ofSeconds(1));
    assertThat(join.takeOutput()).containsExactly("<idle>", "6,A,1,", "<active>", "<6>", "<idle>");
  }

  @Test
  void aRightInputThatHasEndedDoesNotDragTimeAlong() throws Exception {
    start(BACKWARD);
    right("1,A,10", "100,A,1000");
    join.watermark(1, Long.MAX_VALUE);
    left("5,A,1");
    join.status(0, IDLE);
    assertThat(join.takeOutput()).containsExactly("5,A,1,10", "<5>", "<idle>");
    left("6,A,2");
    join.watermark(0, Long.MAX_VALUE);
    assertThat(join.takeOutput()).containsExactly("6,A,2,10", "<active>", "<end>");
  }

  @Test
  void aForwardRowWaitsForItsMatchOrTheToleranceAndHoldsTheWatermarkBack() throws Exception {
    start(FORWARD);
    left("20,A,1", "20,B,2");
    right("22,A,220");
    join.watermark(29);
    assertThat(join.takeOutput()).containsExactly("20,A,1,220", "<19>");
    join.watermark(30);
    assertThat(join.takeOutput()).containsExactly("20,B,2,", "<20>");
    left("30,A,3");
    right("30,A,300");
    join.watermark(Long.MAX_VALUE);
    assertThat(join.takeRows()).isEmpty();
    assertThat(join.rejects()).extracting(Reject::table).containsExactly("l", "r");
  }

  @Test
  void waitingRowsGoOutWhenAllInputHasBeenIdleForTheTolerance() throws Exception {
    start(FORWARD);
    left("20,A,1");
    join.status(0, IDLE);
    join.status(1, IDLE);
    join.pass(Duration.ofMillis(9));
    join.status(1, ACTIVE);
    join.pass(Duration.ofMillis(9));
    join.status(1, IDLE);
    join.pass(Duration.ofMillis(9));
    assertThat(join.takeOutput()).containsExactly("<10>");
    join.pass(Duration.ofMillis(1));
    assertThat(join.takeOutput()).containsExactly("20,A,1,", "<20>", "<idle>");

    join.status(0, ACTIVE);
    join.status(1, ACTIVE);
    left("24,A,2");
    right("25,A,250");
    join.watermark(25);
    join.pass(Duration.ofSeconds(1));
    assertThat(join.takeRows()).containsExactly("24,A,2,250");
    assertThat(rejects()).containsExactly("r 2: 20,A,1, -> 20,A,1,250");
  }

  @Test
  void watermarksOfZonelessTimesAreReadInTheGivenZone() throws Exception {
    rightSchema = TimeTables.schema("r", "u TIMESTAMP_LTZ(3), k STRING, v INT").withTime("u");
    start(AsOf.on("t", "u").by("k").zone(ZoneId.of("America/New_York")));
    left("2024-06-01T10:00:00,A,1", "2024-11-03T01:30:00,A,2");
    right("2024-06-01T13:59:00Z,A,1", "2024-06-01T14:01:00Z,A,2");
    long ten = Instant.parse("2024-06-01T10:00:00Z").toEpochMilli();
    join.watermark(0, ten);
    join.watermark(1, Long.MAX_VALUE);
    assertThat(join.takeOutput())
        .containsExactly("2024-06-01T10:00:00,A,1,2024-06-01T13:59:00Z,1", "<" + ten + ">");
    assertThat(join.rejects())
        .singleElement()
        .extracting(Reject::reason)
        .asString()
        .contains("occurs twice");
  }

  @Test
  void stateStaysLevelWithAFixedSetOfKeys() throws Exception {
    start(BACKWARD.withoutExactMatches());
    long early = stateAfter(0, 2_000, 100);
    assertThat(stateAfter(2_000, 20_000, 100)).isLessThan(early * 11 / 10);
  }

  @Test
  void aJoinThatLooksAheadForgetsSilentKeys() throws Exception {
    start(FORWARD.nearest());
    long empty = join.checkpoint().getStateSize();
    assertThat(stateAfter(0, 2_000, Integer.MAX_VALUE)).isGreaterThan(empty);
    join.watermark(10_000);
    join.watermark(20_000);
    assertThat(join.checkpoint().getStateSize()).isEqualTo(empty);
    assertThat(join.takeRows()).hasSize(2_000);
  }

  @Test
  void oneKeysRowsNeedNotFitInMemory() throws Exception {
    AsOf spec = BACKWARD.forward().tolerance(Duration.ofHours(1));
    LiveAsOf live = LiveAsOf.of("l", "r", BoundAsOf.of("j", leftSchema, rightSchema, spec));
    join =
        new TimelineHarness(
            () -> live.operator("j"),
            List.of(live.left(), live.right()),
            live.join().schema(),
            TimelineHarness.Backend.ROCKSDB,
            MemorySize.parse("40kb"));
    int count = 20_000;
    for (int i = 0; i < count; i++) {
      left((i * 7919 % count) + ",A," + (i * 7919 % count));
    }
    join.watermark(count);
    join.restart(2);
    right("30000,A,7");
    join.watermark(30_000);
    assertThat(join.takeRows())
        .isEqualTo(IntStream.range(0, count).mapToObj(i -> i + ",A," + i + ",7").toList());
  }

  @Test
  void joinsThatAnEndlessInputCannotHaveAreRefused() {
    assertThatThrownBy(() -> start(BACKWARD.nearest())).hasMessageContaining("needs a tolerance");
    assertThatThrownBy(() -> start(AsOf.on("id", "v")))
        .hasMessageContaining("must hold dates or timestamps");
    rightSchema = RIGHT.withKey(List.of("v"));
    assertThatThrownBy(() -> start(BACKWARD)).hasMessageContaining("must be by its key, v");
    rightSchema = TimeTables.schema("r", "t TIMESTAMP(3), k STRING");
    assertThatThrownBy(() -> start(BACKWARD))
        .hasMessageContaining("\"t\" is not the event time of r");
    assertThatThrownBy(() -> TimedInput.requireLog(leftSchema.withKey(List.of("id")), "a join"))
        .hasMessageContaining("must be a log");
    rightSchema = KNOWN.withTime("t");
    assertThatThrownBy(() -> start(BACKWARD.knownAt("known")))
        .hasMessageContaining("\"known\" is not the event time of r");
  }

  @Test
  void aFeedThatCatchesUpAfterASilenceCorrectsEachLeftRowOnce() throws Exception {
    start(BACKWARD);
    right("5,A,50");
    left("6,A,1", "9,A,2");
    join.strictWatermark(1, 4);
    join.watermark(20);
    assertThat(join.takeOutput()).containsSubsequence("6,A,1,50", "9,A,2,50", "<strict 4>", "<20>");

    right("7,A,70");
    join.restart(2);
    join.pass(Duration.ofMillis(900));
    right("8,A,80");
    join.strictWatermark(1, 15);
    join.watermark(21);
    join.pass(Duration.ofMillis(900));
    assertThat(join.rejects()).isEmpty();

    join.pass(Duration.ofMillis(100));
    assertThat(rejects()).containsExactly("r 4: 9,A,2,50 -> 9,A,2,80", "r 3");
  }

  @Test
  void aLeftRowIsForgottenOnceTimeHasReallyPassedIt() throws Exception {
    start(FORWARD);
    long empty = join.checkpoint().getStateSize();
    left("20,A,1");
    join.strictWatermark(1, 0);
    assertThat(join.stateLongAfter(20)).isGreaterThan(empty);

    join.strictWatermark(1, 30);
    assertThat(join.stateLongAfter(100_000_000)).isEqualTo(empty);
    assertThat(join.timers()).isZero();
  }

  @Test
  void onlyTheLastHundredThousandLeftRowsOfASilenceAreRemembered() throws Exception {
    start(BACKWARD.tolerance(Duration.ZERO));
    join.strictWatermark(1, -1);
    for (int time = 0; time <= 100_000; time++) {
      left(time + ",A," + time);
    }
    join.watermark(100_000);
    right("0,A,7", "1,A,8");
    join.watermark(Long.MAX_VALUE);
    assertThat(rejects()).containsExactly("r 100002: 1,A,1, -> 1,A,1,8", "r 100001");
  }

  @Test
  void aRowWithHorizonsWaitsForTheLastOfThem() throws Exception {
    start(BACKWARD.horizons(Duration.ofMillis(-3), Duration.ofMillis(5)));
    left("10,A,1");
    right("6,A,60", "8,A,80", "15,A,150", "16,A,160");
    join.watermark(14);
    assertThat(join.takeOutput()).containsExactly("<9>");

    left("11,A,2");
    join.watermark(16);
    assertThat(join.takeOutput()).containsExactly("10,A,1,60,150", "11,A,2,80,160", "<11>");
    assertThat(join.rejects()).isEmpty();
  }

  @Test
  void horizonsKeepOneRightRowAKeyOrLookingForwardNone() throws Exception {
    start(FORWARD.horizons(Duration.ofMillis(-30), Duration.ofMillis(50)));
    long empty = join.checkpoint().getStateSize();
    assertThat(stateAfter(0, 2_000, 7)).isGreaterThan(empty);
    assertThat(join.stateLongAfter(2_000)).isEqualTo(empty);
    join.close();

    start(BACKWARD.horizons(Duration.ofMillis(-30), Duration.ofMillis(50)));
    stateAfter(0, 7, 7);
    long oneRowEach = join.stateLongAfter(7);
    stateAfter(50_000_000, 50_002_000, 7);
    assertThat(join.stateLongAfter(50_002_000)).isEqualTo(oneRowEach);
    assertThat(join.timers()).isZero();
  }

  @Test
  void aRowThatIsKnownBeforeItsTimeMovesNoClockAndCountsFromThatTime() throws Exception {
    rightSchema = KNOWN;
    start(BACKWARD.knownAt("known"));
    right("1,A,2", "100,A,3");
    join.idleFor(Duration.ZERO);
    left("50,A,1", "100,A,2");
    join.watermark(100);
    assertThat(join.takeOutput()).containsSubsequence("<3>", "50,A,1,2", "100,A,2,3");
    assertThat(join.rejects()).isEmpty();
  }

  @Test
  void anEarlyRowGoesOutAtOnceAndAgainIfItsMatchChangesEvenAfterASilence() throws Exception {
    start(BACKWARD.early("id"));
    right("5,A,50");
    join.pass(Duration.ofMillis(50));
    left("9,A,1", "9,A,");
    join.pass(Duration.ofMillis(50));
    assertThat(join.takeRows()).containsExactly("9,A,1,50");
    assertThat(join.rejects())
        .extracting(Reject::reason)
        .containsExactly("its key, null, has a null");

    join.idleFor(Duration.ofSeconds(5));
    right("6,A,60", "7,A,70", "10,A,100");
    join.pass(Duration.ofMillis(50));
    join.pass(Duration.ofMillis(50));
    assertThat(join.takeRows()).containsExactly("9,A,1,70");
    assertThat(join.rejects()).hasSize(1);
  }

  @Test
  void idlenessClosesAnEarlyRowOnlyAfterAHundredThousandMoreRows() throws Exception {
    start(BACKWARD.early("id"));
    join.strictWatermark(1, 0);
    left("9,A,1");
    join.watermark(10);
    for (int row = 0; row < 100_000; row++) {
      right(20 + row + ",B,0");
    }
    assertThat(join.takeOutput()).startsWith("9,A,1,").endsWith("<0>");
    join.watermark(200_000);
    right("5,A,50");
    join.watermark(Long.MAX_VALUE);
    assertThat(join.takeRows()).isEmpty();
    assertThat(rejects()).containsExactly("r 100001: 9,A,1, -> 9,A,1,50");
  }

  @Test
  void anEarlyJoinKeepsNoLeftRowThatTimeHasPassed() throws Exception {
    start(FORWARD.early("id"));
    long empty = join.checkpoint().getStateSize();
    assertThat(stateAfter(0, 2_000, 7)).isGreaterThan(empty);
    assertThat(join.stateLongAfter(2_000)).isEqualTo(empty);
  }

  @Test
  void aDateAndATimeOfDayGoByTheWatermarksOfTheDate() throws Exception {
    leftSchema = TimeTables.schema("l", "d DATE, c TIME(3), k STRING").withTime("d");
    start(AsOf.on(List.of("d", "c"), List.of("t")).by("k"));
    left("1970-01-02,00:00:00.005,A");
    right("86400004,A,4", "86400006,A,6");
    join.watermark(0, 2 * 86_400_000L - 1);
    join.watermark(1, 86_400_010L);
    assertThat(join.takeOutput())
        .containsExactly("1970-01-02,00:00:00.005,A,86400004,4", "<86399999>");
  }

  /** Each reject's table and offset, and what it corrects. */
  private List<String> rejects() {
    return join.rejects().stream()
        .map(
            reject ->
                reject.table()
                    + " "
                    + reject.offset()
                    + (reject.correction() == null
                        ? ""
                        : ": %s -> %s"
                            .formatted(
                                TimeTables.fromJson(reject.correction().sent()),
                                TimeTables.fromJson(reject.correction().correct()))))
        .toList();
  }

  private long stateAfter(int from, int to, int keys) throws Exception {
    for (int time = from; time < to; time++) {
      left(time + "," + time % keys + ",1");
      right(time + ".5," + time % keys + ",2");
      if (time % 100 == 99) {
        join.watermark(time - 50);
      }
    }
    return join.checkpoint().getStateSize();
  }

  private void start(AsOf spec) throws Exception {
    LiveAsOf live = LiveAsOf.of("l", "r", BoundAsOf.of("j", leftSchema, rightSchema, spec));

    join =
        new TimelineHarness(
            () -> live.operator("j"), List.of(live.left(), live.right()), live.join().schema());
  }

  private void left(String... rows) throws Exception {
    send(0, leftSchema, rows);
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
