package dev.tenon.operators.asof;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.timeline.TimeTables;
import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.Offset;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

class AsOfJoinsTest {
  @Test
  void manyLeftRowsLieBetweenTwoRightRows() throws Exception {
    StreamExecutionEnvironment env = TimeTables.batchEnvironment(2);
    int count = 50_000;
    List<String> times = IntStream.range(0, count).mapToObj(String::valueOf).toList();
    BatchTable left = TimeTables.table(env, TimeTables.schema("l", "t BIGINT"), times);
    BatchTable right =
        TimeTables.table(
            env,
            TimeTables.schema("r", "t DECIMAL(9, 1), v STRING"),
            List.of("-0.5,low", "49998.5,high"));
    assertThat(TimeTables.run(AsOfJoins.batch("j", left, right, AsOf.on("t").nearest())))
        .isEqualTo(
            IntStream.range(0, count).mapToObj(t -> t + (t < 25_000 ? ",low" : ",high")).toList());
  }

  @Test
  void horizonsFarApartWalkRightRowsThatHaveSpilled() throws Exception {
    StreamExecutionEnvironment env = TimeTables.batchEnvironment(1);
    String padding = "x".repeat(1000);
    BatchTable left =
        TimeTables.table(env, TimeTables.schema("l", "t BIGINT"), List.of("15000", "3", "19999"));
    BatchTable right =
        TimeTables.table(
            env,
            TimeTables.schema("r", "t BIGINT, v STRING"),
            IntStream.range(0, 20_000).mapToObj(t -> t + "," + t + padding).toList());
    AsOf spec = AsOf.on("t").horizons(List.of(Offset.parse("12000"), Offset.parse("-14999.5")));
    assertThat(TimeTables.run(AsOfJoins.batch("j", left, right, spec)))
        .map(row -> row.replace(padding, ""))
        .containsExactly("15000,19999,0", "3,12003,", "19999,19999,4999");
  }

  @Test
  void wholeNumbersAtTheEndsOfTheirRangeAreTimesLikeAnyOther() throws Exception {
    StreamExecutionEnvironment env = TimeTables.batchEnvironment(2);
    String least = String.valueOf(Long.MIN_VALUE);
    String most = String.valueOf(Long.MAX_VALUE);
    BatchTable left =
        TimeTables.table(env, TimeTables.schema("l", "t BIGINT"), List.of(most, "", least, "0"));
    BatchTable right =
        TimeTables.table(
            env,
            TimeTables.schema("r", "t BIGINT, v STRING"),
            List.of(most + ",most", ",none", least + ",least"));

    assertThat(TimeTables.run(AsOfJoins.batch("j", left, right, AsOf.on("t"))))
        .containsExactly(most + ",most", ",", least + ",least", "0,least");
  }

  @Test
  void theMatchedTimeMayAlsoBeAColumnOfTheRight() throws Exception {
    StreamExecutionEnvironment env = TimeTables.batchEnvironment(1);
    BatchTable left = TimeTables.table(env, TimeTables.schema("l", "t BIGINT"), List.of("5", "0"));
    BatchTable right =
        TimeTables.table(
            env, TimeTables.schema("r", "since BIGINT, v STRING"), List.of("1,a", "6,b"));
    AsOf spec =
        AsOf.on("t", "since")
            .matchedTime("at")
            .horizons(List.of(Offset.parse("0"), Offset.parse("1")));

    assertThat(TimeTables.run(AsOfJoins.batch("j", left, right, spec)))
        .containsExactly("5,1,a,1,6,b,6", "0,,,,1,a,1");
  }

  @Test
  void compoundKeysCompareByValueAndNanIsNoTime() throws Exception {
    StreamExecutionEnvironment env = TimeTables.batchEnvironment(2);
    BatchTable left =
        TimeTables.table(
            env,
            TimeTables.schema("l", "t DOUBLE, a INT, b STRING"),
            List.of("2.5,1,x", "2.5,1,xy", "NaN,1,x", "-0.0,2,x"));
    BatchTable right =
        TimeTables.table(
            env,
            TimeTables.schema("r", "t DOUBLE, a DOUBLE, b STRING, v INT"),
            List.of("1,1.0,x,1", "NaN,1,x,2", "0.0,2,x,3"));
    assertThat(TimeTables.run(AsOfJoins.batch("j", left, right, AsOf.on("t").by("a", "b"))))
        .containsExactly("2.5,1,x,1", "2.5,1,xy,", "NaN,1,x,", "-0.0,2,x,3");
  }
}
