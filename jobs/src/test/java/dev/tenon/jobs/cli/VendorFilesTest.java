package dev.tenon.jobs.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.Workdir;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files as vendors and spreadsheets deliver them, through whole commands. */
class VendorFilesTest {
  private Workdir dir;

  @BeforeEach
  void start(@TempDir Path path) {
    dir = new Workdir(path);
  }

  @Test
  void aTotalRowLeavesKeysComparingByValueAndMatchesNothing() {
    dir.with("t.csv", "id,qty\n1,10\n2,20\nTotal,30\n").with("o.csv", "id,px\n1.0,5\n2,6\n,7\n");
    Workdir.Outcome joined = dir.run("join t.csv o.csv --on id --how full --nulls-equal");
    assertThat(joined.out()).isEqualTo("id,qty,px\n1,10,5\n2,20,6\nTotal,30,\n,,7\n");
    assertThat(joined.err()).contains("t.csv:4", "\"Total\"");
    dir.output("concat o.csv -o o.parquet");
    assertThat(dir.output("merge t.csv o.parquet --on id"))
        .isEqualTo("id,qty,px\n1,10,5\n2,20,6\nTotal,30,\n,,7\n");
  }

  @Test
  void aLastTextStillMatchesASideOfText() {
    dir.with("l.csv", "id\n1\n2\nX\n").with("r.csv", "id,n\nX,a\n1,b\nY,c\n");
    assertThat(dir.output("join l.csv r.csv --on id")).isEqualTo("id,n\n1,b\nX,a\n");
  }

  @Test
  void aTotalRowLeavesTimesTimes() {
    dir.with("l.csv", "day,qty\n2024-01-02,1\n2024-01-10,2\nTotal,3\n")
        .with("r.csv", "day,px\n1 Jan 2024,5\n9 Jan 2024,6\n");
    assertThat(dir.output("asof l.csv r.csv --on day"))
        .isEqualTo("day,qty,px\n2024-01-02,1,5\n2024-01-10,2,6\nTotal,3,\n");
  }

  @Test
  void readsEpochsInTextAndInTypedColumnsButNotOtherNumbers() {
    dir.with("l.csv", "ts,id\n1735689601.5,1735689601\n1735689609,1735689609\n")
        .with("r.csv", "ts,bid\n1735689600000,1\n1735689601600,2\n");
    dir.output("concat r.csv -o r.parquet");
    assertThat(
            dir.output(
                "asof l.csv r.parquet --on ts --left-time-format epoch-s --right-time-format epoch-ms --tolerance 2s --matched-time at --format jsonl"))
        .isEqualTo(
            """
            {"ts":1735689601.5,"id":1735689601,"bid":1,"at":"2025-01-01T00:00:00Z"}
            {"ts":1735689609,"id":1735689609,"bid":null,"at":null}
            """);
  }

  @Test
  void refusesEpochsWhoseUnitChangesWithinAColumnOfAnyFormat() {
    dir.with("l.csv", "ts\n1735689601000\n")
        .with("r.csv", "ts,bid\n0,0\n1735689600000,1\n1735689602000000,2\n");
    assertThat(dir.refusal("asof l.csv r.csv --on ts"))
        .contains("r.csv:3", "millis", "r.csv:4", "micros");
    for (String format : List.of("parquet", "avro")) {
      dir.output("concat r.csv -o r." + format);
      assertThat(dir.refusal("asof l.csv r.%s --on ts".formatted(format)))
          .contains("r." + format, "millis", "micros");
    }
    assertThat(dir.output("join l.csv r.csv --on ts --how anti")).isEqualTo("ts\n1735689601000\n");
  }

  @Test
  void eachSideMayHaveItsOwnZone() {
    dir.with("l.csv", "ts\n2024-01-02 09:31:00\n")
        .with(
            "r.csv",
            "ts,px\n2024-01-02 09:30:00,1\n2024-01-02 14:30:00,2\n2024-01-02 14:32:00,3\n");
    assertThat(
            dir.output(
                "asof l.csv r.csv --on ts --left-timezone America/New_York --timezone Europe/London"))
        .isEqualTo("ts,px\n2024-01-02 09:31:00,2\n");
  }

  @Test
  void infinitiesCompareAndPassThroughEveryFormat() {
    String table =
        "day,ts,open\n-infinity,infinity,infinity\n2024-01-02,2024-01-02T09:30:00Z,infinity\n";
    dir.with("t.csv", table).with("l.csv", "day\n0001-01-01\n9999-12-31\n");
    for (String format : List.of("parquet", "avro")) {
      dir.output("concat t.csv -o t." + format);
      assertThat(dir.output("concat t." + format)).isEqualTo(table);
    }
    assertThat(dir.output("asof l.csv t.parquet --on day"))
        .isEqualTo(
            "day,ts,open\n0001-01-01,infinity,infinity\n9999-12-31,2024-01-02T09:30:00Z,infinity\n");
  }

  @Test
  void oneInputsDatesSettleAnothersUnlessTwoDisagree() {
    dir.with("a.csv", "day,n\n03/02/2024,1\n")
        .with("b.csv", "day,m\n13/02/2024,2\n03/02/2024,3\n")
        .with("c.csv", "day\n02/13/2024\n");
    assertThat(dir.output("join a.csv b.csv --on day")).isEqualTo("day,n,m\n03/02/2024,1,3\n");
    assertThat(dir.refusal("merge a.csv b.csv c.csv --on day")).contains("a.csv:2", "day-first");
  }

  @Test
  void renamesAColumnInEachInputThatHasIt() {
    dir.with("a.csv", "id,px\n1,5\n")
        .with("b/1.csv", "id,price\n2,6\n")
        .with("b/2.csv", "id,PX\n3,7\n");
    assertThat(dir.output("concat a.csv b --rename px=price"))
        .isEqualTo("id,price\n1,5\n2,6\n3,7\n");
    assertThat(dir.refusal("concat a.csv b --rename pz=price")).contains("cannot rename \"pz\"");
    assertThat(dir.refusal("join a.csv b/1.csv --on id --right-type px=INT"))
        .contains("b/1.csv has no such column");
  }

  @Test
  void aFirstRowThatHoldsAnAskedNameIsAHeader() {
    dir.with("a.csv", "id,0.5\n1,2.5\n").with("b.csv", "id,n\n1,x\n");
    assertThat(dir.output("join a.csv b.csv --on id")).isEqualTo("id,0.5,n\n1,2.5,x\n");
    assertThat(dir.refusal("concat a.csv")).contains("a.csv:1", "--header");
  }

  @Test
  void pointsOutAKeyThatMissesOnlyByLetterCaseOrSpaces() {
    dir.with("l.csv", "ts,ric\n1,VOD\n2,bp \n")
        .with("r.csv", "ts,ric\n1,VOD\n1,BP\n1,Rio\n")
        .with("all.csv", "ric\nVOD\nBP\nRIO\n");
    assertThat(dir.run("asof l.csv r.csv --on ts --by ric").err())
        .contains("\"bp \" in l.csv would match \"BP\" in r.csv", "letter case");
    assertThat(dir.run("join r.csv all.csv --on ric -o all.csv").err())
        .contains("\"Rio\" in r.csv would match \"RIO\" in all.csv");
    assertThat(dir.run("join l.csv r.csv --on ts").err()).doesNotContain("letter case");
  }

  @Test
  void saysWhichInputsOfAConcatDifferAndWidensTheirListsAndStructs() {
    dir.with("a.jsonl", "{\"xs\": [1], \"s\": {\"n\": 1}, \"old\": 1}")
        .with("b.jsonl", "{\"xs\": [0.5], \"s\": {\"t\": \"x\", \"n\": 5000000000}, \"new\": 2}");
    dir.output("concat a.jsonl --type xs=ARRAY<INT> --type 's=ROW<n INT>' -o a.parquet");
    dir.output(
        "concat b.jsonl --type xs=ARRAY<DOUBLE> --type 's=ROW<t STRING, n BIGINT>' -o b.parquet");
    Workdir.Outcome both = dir.run("concat a.parquet b.parquet --format jsonl");
    assertThat(both.out())
        .isEqualTo(
            """
        {"xs":[1.0],"s":{"n":1,"t":null},"old":1,"new":null}
        {"xs":[0.5],"s":{"n":5000000000,"t":"x"},"old":null,"new":2}
        """);
    assertThat(both.err())
        .contains(
            "b.parquet differs from a.parquet: adds new; lacks old; has xs as ARRAY<DOUBLE> and not ARRAY<INT>");
    dir.output("concat a.jsonl --type xs=ARRAY<STRING> -o texts.parquet");
    assertThat(dir.refusal("concat a.parquet texts.parquet"))
        .contains("\"xs\"", "a.parquet", "texts.parquet");
  }

  @Test
  void aPipelineTakesTheSameKeys() {
    dir.with("t.csv", "1735689600000;7\n")
        .with(
            "p.yaml",
            """
        tables:
          t: {file: t.csv, names: [ts, n], rename: {n: qty}, time: ts, time-format: epoch-ms, time-range: ["2025-01-01T00:00:00Z", null]}
        outputs:
          t: {file: "-"}
        """);
    assertThat(dir.output("run p.yaml")).isEqualTo("ts,qty\n1735689600000,7\n");
  }
}
