package dev.tenon.jobs.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tenon.jobs.Workdir;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileCommandsTest {
  @TempDir Path folder;
  private Workdir here;

  @BeforeEach
  void writeInputs() {
    here =
        new Workdir(folder)
            .with("l.csv", "id,px\n2,1.50\n\n1,007\n,x\n")
            .with("r.csv", "ID,px\n2.0,a\n3,b\n");
  }

  @Test
  void aJoinPrintsItsRowsAndSaysWhatDidNotMatch() {
    Workdir.Outcome outcome = here.run("join l.csv r.csv --on id --how full");

    assertThat(outcome.out()).isEqualTo("id,px,px_right\n2,1.50,a\n1,007,\n,x,\n3,,b\n");
    assertThat(outcome.err())
        .contains(
            "read 3 rows from l.csv, and skipped 1 empty row",
            "2 left rows unmatched, 1 with a null key or time; 1 right row unmatched",
            "wrote 4 rows to standard output");
  }

  @Test
  void aJoinThatMatchesNothingShowsAKeyFromEachSide() {
    here.with("a.csv", "k\nVOD\n").with("b.csv", "k\nVOD.L\n");

    assertThat(here.run("join a.csv b.csv --on k").err())
        .contains("warning", "\"VOD\"", "\"VOD.L\"");
  }

  @Test
  void theReportHasOneEntryForEachInputInOrder() throws IOException {
    here.output("concat r.csv l.csv r.csv --report report.json");

    JsonNode report = new ObjectMapper().readTree(here.read("report.json"));
    assertThat(report.get("inputs"))
        .map(input -> input.get("name").asText() + input.get("rowsRead"))
        .containsExactly("r2", "l3", "r2");
    assertThat(report.get("rowsOut").asLong()).isEqualTo(7);
  }

  @Test
  void explainPrintsThePlanAndWritesNothing() {
    assertThat(here.output("merge l.csv r.csv --on id --explain -o out.csv"))
        .contains("px_l", "px_r", "result -> out.csv");
    assertThat(folder.resolve("out.csv")).doesNotExist();
  }

  @Test
  void standardInputIsAnInput() {
    assertThat(here.run("asof - r.csv --on id", "id\n2.5\n").out()).isEqualTo("id,px\n2.5,a\n");
    assertThat(here.refusal("join - - --on id")).contains("standard input");
  }

  @Test
  void badFlagsAreRefusedByName() {
    assertThat(here.refusal("join l.csv r.csv")).contains("--on");
    assertThat(here.refusal("join l.csv r.csv --on id --how lefft"))
        .contains("--how", "did you mean \"left\"?");
    assertThat(here.refusal("asof l.csv r.csv --on id --tolerance 5x"))
        .contains("--tolerance", "5x");
    assertThat(here.refusal("asof l.csv r.csv --on id --tolerence 5")).contains("--tolerance");
    assertThat(here.refusal("concat l.csv --type id=NUMBER")).contains("--type", "BIGINT");
    assertThat(here.refusal("concat l.csv -p 0")).contains("--parallelism");
  }

  @Test
  void anUnparsableTimeIsNamedWithItsLine() {
    here.with("t.csv", "t\n2024-01-02 09:00:00\n2024-01-32 09:00:00\n");

    assertThat(here.refusal("asof t.csv t.csv --on t")).contains("t.csv:3", "2024-01-32");
  }

  @Test
  void controlCharactersInDataDoNotReachTheTerminal() {
    here.with("e.csv", "a\u001b[2J\n1\n");

    assertThat(here.refusal("join e.csv r.csv --on id"))
        .contains("a\\x1b[2J")
        .doesNotContain("\u001b");
  }
}
