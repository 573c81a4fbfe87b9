package dev.tenon.jobs.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.Workdir;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** CSV files that are large enough to be cut and typed without a pass over them. */
class SampledTextTest {
  private static final int ROWS = 150_000;

  private Workdir dir;

  @BeforeEach
  void start(@TempDir Path path) {
    dir = new Workdir(path).with("r.csv", "id,n\n7.0,x\n");
  }

  /** The odd row is past the sample at the start. */
  private void left(String odd, int after) {
    dir.with(
        "l.csv",
        "id,note\n7,first\n" + "1000,row\n".repeat(ROWS) + odd + "1000,row\n".repeat(after));
  }

  @Test
  void aTypeThatHoldsNeedsNoSecondPlan() {
    left("NA,last\n", 0);
    Workdir.Outcome joined = dir.run("join l.csv r.csv --on id");
    assertThat(joined.out()).isEqualTo("id,note,n\n7,first,x\n");
    assertThat(joined.err()).doesNotContain("starting over");
  }

  @Test
  void aTypeThatChangesInTheLastRowGivesTheResultOfAFullScan() {
    left("7.5,last\n", 0);
    assertThat(dir.run("concat l.csv -o l.parquet").err())
        .contains("starting over", "column \"id\" of l.csv");
    assertThat(dir.output("join l.parquet r.csv --on id")).isEqualTo("id,note,n\n7.0,first,x\n");

    left("Total,\n", 0);
    Workdir.Outcome totalled = dir.run("join l.csv r.csv --on id");
    assertThat(totalled.out()).isEqualTo("id,note,n\n7,first,x\n");
    assertThat(totalled.err()).containsOnlyOnce("warning").contains("l.csv:" + (ROWS + 3));

    left("X,odd\n", 1);
    assertThat(dir.output("join l.csv r.csv --on id")).isEqualTo("id,note,n\n");
  }

  @Test
  void aRefusalThatRestsOnASampleIsConfirmedFirst() {
    left("X,odd\n", 1);

    dir.with(
        "p.yaml",
        """
        tables:
          l: {file: l.csv, where: "id LIKE 'X%' AND UPPER(id) = 'X'"}
        outputs:
          l: {file: "-"}
        """);
    assertThat(dir.output("run p.yaml")).isEqualTo("id,note\nX,odd\n");
    assertThat(dir.output("explain p.yaml")).doesNotContain("BIGINT");
    left("1,2,3\n", 1);
    assertThat(dir.refusal("join l.csv r.csv --on id")).contains("l.csv:" + (ROWS + 3), "3 fields");
  }

  @Test
  void aCutInsideQuotesIsFoundAndMadeAgain() {
    String lines = "a,b\n".repeat(1 << 18);
    String table =
        "id,note\n"
            + ("1," + "x".repeat(1021) + "\n").repeat(7_700)
            + "2,\""
            + lines
            + "\"\n3,last\n";
    dir.with("l.csv", table).output("concat l.csv -o out.csv");
    assertThat(dir.read("out.csv").equals(table)).isTrue();
  }
}
