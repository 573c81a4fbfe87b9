package dev.tenon.jobs.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.Workdir;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MixedInputsTest {
  @TempDir Path folder;
  private Workdir here;

  @BeforeEach
  void start() {
    here = new Workdir(folder);
  }

  private Workdir pipeline(String tables) {
    return here.with("p.yaml", "outputs: {out: {file: \"-\"}}\ntables:\n" + tables.indent(2));
  }

  @Test
  void columnsLineUpApartFromCaseAndSpacesUnlessAnInputHasBothSpellings() {
    here.with("d/a.csv", "id,px\n1,a\n")
        .with("d/b.csv", "px ,ID\nb,2\n")
        .with("d/c.csv", "id,PX,Px\n3,c,d\n");
    String all = "id,px,PX,Px\n1,a,,\n2,b,,\n3,,c,d\n";
    assertThat(here.output("concat d/*.csv")).isEqualTo(all);
    assertThat(here.output("concat d")).isEqualTo(all);
  }

  @Test
  void theInputFormatIsForTheInputsWhoseNamesDoNotTell() {
    here.with("r.csv", "id,v\n1,a\n").with("misnamed.csv", "{\"id\":1}\n");
    assertThat(
            here.run("join - r.csv --on id --input-format jsonl --type v=STRING", "{\"id\":1}\n")
                .out())
        .isEqualTo("id,v\n1,a\n");
    assertThat(here.output("concat misnamed.csv --input-format jsonl")).isEqualTo("id\n1\n");
  }

  @Test
  void aJsonStringAmongOtherKindsMeetsOtherTextWithoutItsQuotes() {
    here.with("d/a.jsonl", "{\"id\":\"A7\"}\n{\"id\":5}\n").with("d/b.csv", "id,v\nA7,x\nB,y\n");
    assertThat(here.output("join d/a.jsonl d/b.csv --on id --how full"))
        .isEqualTo("id,v\nA7,x\n5,\nB,y\n");
    assertThat(here.output("concat d/a.jsonl d/b.csv")).isEqualTo("id,v\nA7,\n5,\nA7,x\nB,y\n");
    assertThat(here.output("concat d")).isEqualTo("id,v\nA7,\n5,\nA7,x\nB,y\n");
  }

  @Test
  void textKeepsItsSpellingBesideAnInputThatReadsTheSameEitherWay() {
    here.with("a.csv", "px;d\n2;2024-01-13\n3;01/01/2024\n")
        .with("b.csv", "px;d\n1,5;14/01/2024\n2,0;13/01/2024\n");
    assertThat(here.output("concat a.csv b.csv --distinct"))
        .isEqualTo("px,d\n2,2024-01-13\n3,01/01/2024\n\"1,5\",14/01/2024\n");
    here.output("concat a.csv b.csv -o all.parquet");
    assertThat(here.output("concat all.parquet"))
        .isEqualTo("px,d\n2.0,2024-01-13\n3.0,2024-01-01\n1.5,2024-01-14\n2.0,2024-01-13\n");
  }

  @Test
  void aDayIsOneOfTheZoneThatAFileNames() throws Exception {
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = duck.createStatement()) {
      sql.execute(
          """
          COPY (SELECT TIMESTAMPTZ '2024-06-02 01:00:00+00' AS t) TO '%s' (KV_METADATA {pandas:
            '{"columns": [{"name": "t", "metadata": {"timezone": "America/New_York"}}]}'})
          """
              .formatted(folder.resolve("t.parquet")));
    }
    String days = "resample t.parquet --on t --every 1d --aggregate n=count(*)";
    assertThat(here.output(days)).isEqualTo("t,n\n2024-06-01T04:00:00Z,1\n");
    assertThat(here.output(days + " --timezone UTC")).isEqualTo("t,n\n2024-06-02T00:00:00Z,1\n");
  }

  @Test
  void aResamplingSaysHowManyRowsHadNoTime() {
    here.with("t.csv", "t,v\n2024-01-02,1\n,2\n");
    pipeline(
        "t: {file: t.csv}\nout: {resample: {from: t, on: t, every: 1d, aggregate: {v: sum(v)}}}");
    assertThat(here.run("run p.yaml").err())
        .contains("warning: out leaves out 1 row without a time");
  }

  @Test
  void halfACharacterInJsonIsRefused() {
    assertThat(
            here.with("a.jsonl", "{\"s\":\"a\"}\n{\"s\":\"\\ud800\"}\n").refusal("concat a.jsonl"))
        .contains("a.jsonl:2", "half of a character");
  }

  @Test
  void aNestedTypeCanBeDeclaredForJsonInAnyTextFile() {
    here.with("d/a.jsonl", "{\"n\":{\"a\":[1,2]}}\n")
        .with("d/b.csv", "n\n\"{\"\"a\"\":[3]}\"\n")
        .with("bad.csv", "n\n[x\n");
    assertThat(here.output("concat d d/b.csv --type 'n=ROW<a ARRAY<DOUBLE>>' --format jsonl"))
        .isEqualTo("{\"n\":{\"a\":[1.0,2.0]}}\n{\"n\":{\"a\":[3.0]}}\n{\"n\":{\"a\":[3.0]}}\n");
    assertThat(here.refusal("concat bad.csv --type n=ARRAY<INT>")).contains("bad.csv:2", "\"n\"");
  }

  @Test
  void timesInDoubtAreRefusedOnlyWhereTheirValuesAreNeeded() {
    here.with(
            "a.csv",
            "id,d,t\n1,03/02/2024,2024-01-02\n1,03/02/2024,2024-01-02\n2,,2024-01-02T09:00:00Z\n")
        .with("l.csv", "id\n1\n");
    assertThat(here.output("concat a.csv --distinct --format jsonl"))
        .isEqualTo(
            "{\"id\":1,\"d\":\"03/02/2024\",\"t\":\"2024-01-02\"}\n{\"id\":2,\"d\":null,\"t\":\"2024-01-02T09:00:00Z\"}\n");
    assertThat(here.output("join l.csv a.csv --on id --how semi -o semi.parquet")).isEmpty();
    assertThat(here.refusal("concat a.csv -o a.parquet")).contains("a.csv:2", "--time-format");
  }

  @Test
  void aFileWithAKeyIsJoinedAsItStandsAndMatchedInTimeByItsVersions() {
    here.with("px.csv", "ric,t,px\nA,1,10\nB,1,20\nA,3,11\nB,3,-1\n")
        .with("o.csv", "ric,t\nA,2\nB,2\n");
    pipeline(
        """
        px: {file: px.csv, key: ric, where: px > 0}
        o: {file: o.csv}
        then: {asof: {left: o, right: px, on: t, by: ric}}
        out: {join: {left: then, right: px, on: ric, how: left}}
        """);
    assertThat(here.output("run p.yaml"))
        .isEqualTo("ric,t,px,t_right,px_right\nA,2,10,3,11\nB,2,20,,\n");
  }

  @Test
  void aRangeOfAFileMayBeOneOfNumbers() {
    here.with("t.csv", "t\n1\n2.5\n10\n11\n");
    assertThat(pipeline("out: {file: t.csv, time: t, time-range: [2, 10]}").output("run p.yaml"))
        .isEqualTo("t\n2.5\n10\n");
    assertThat(pipeline("out: {file: t.csv, time: t, time-range: [10, 2]}").refusal("run p.yaml"))
        .contains("ends before it starts");
  }

  @Test
  void anOutputThatFailsLeavesTheOthersAsTheyWere() {
    here.with("t.csv", "t\n9999-01-01T00:00:00.000000001\n")
        .with("first.csv", "kept\n")
        .with(
            "p.yaml",
            "tables: {t: {file: t.csv}}\noutputs: {t: [{file: first.csv}, {file: second.parquet}]}\n");
    assertThat(here.refusal("run p.yaml")).contains("cannot write Parquet");
    assertThat(here.read("first.csv")).isEqualTo("kept\n");
  }
}
