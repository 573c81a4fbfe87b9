package dev.tenon.jobs.pipeline.syntax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.Workdir;
import dev.tenon.jobs.file.options.FileTable;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.SqlText;
import dev.tenon.operators.asof.AsOfStep;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.AsOf;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.LogicalType;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PipelineFileTest {
  @TempDir Path folder;

  private Pipeline read(String yaml) {
    new Workdir(folder).with("p.yaml", yaml);
    return PipelineFile.read("p.yaml", folder, Map.of("HOST", "a: {b}", "SECRET", "hunter2"));
  }

  private AbstractThrowableAssert<?, ?> refusalOf(String yaml) {
    return assertThatThrownBy(() -> read(yaml)).isInstanceOf(UserException.class);
  }

  @Test
  void tablesFollowTheirInputsWhateverTheOrderWritten() {
    Pipeline pipeline =
        read(
            """
        tables:
          both: {asof: {left: l, right: r, on: t, by: k, direction: Forward, tolerance: 1h30min}}
          r: {file: r.csv}
          l: {file: l.csv}
        """);

    assertThat(pipeline.tables().keySet()).containsExactly("l", "r", "both");
    assertThat(pipeline.table("both").step())
        .isEqualTo(
            new AsOfStep(
                List.of("l", "r"),
                AsOf.on("t").by("k").forward().tolerance(Duration.ofMinutes(90))));
  }

  @Test
  void flagsAndKeysBuildTheSameStep() {
    Pipeline flags =
        FileCommand.named("join")
            .pipeline(
                List.of("l", "r"),
                Map.of(
                    "left-on",
                    List.of("a,\"b,c\""),
                    "right-on",
                    List.of("x", "y"),
                    "how",
                    List.of("outer"),
                    "nulls-equal",
                    List.of("true")),
                "-",
                folder);
    Pipeline file =
        read(
            """
        tables:
          l: {file: l}
          r: {file: r}
          result: {join: {left: l, right: r, left-on: [a, "b,c"], right-on: [x, y], how: full, nulls-equal: true}}
        """);

    assertThat(flags.table("result").step()).isEqualTo(file.table("result").step());
    assertThat(flags.table("l").step())
        .usingRecursiveComparison()
        .ignoringFields("options.side")
        .isEqualTo(file.table("l").step());
  }

  @Test
  void anUnknownKeyIsRefusedWithItsPlaceAndTheNearestKey() {
    refusalOf(
            """
        tables:
          l: {file: l.csv}
          m: {merge: {inputs: l, on: k, hwo: full}}
        """)
        .hasMessageStartingWith("p.yaml:3:33: unknown key \"hwo\"")
        .hasMessageContaining("did you mean \"how\"?");
    refusalOf("tables: {l: {fiel: l.csv}}").hasMessageContaining("did you mean \"file\"?");
  }

  @Test
  void aCycleIsSpeltOut() {
    refusalOf(
            """
        tables:
          a: {concat: {inputs: [b]}}
          b: {sql: SELECT * FROM a}
        """)
        .hasMessage("p.yaml:3:12: tables depend on each other in a cycle: a -> b -> a");
  }

  @Test
  void aQueryReadsOnlyTheTablesInItsFromClauses() {
    Pipeline pipeline =
        read(
            """
        tables:
          a: {file: a.csv}
          b: {file: b.csv}
          px: {sql: "SELECT a.id, px, 'FROM px' FROM (SELECT * FROM a) a, `b` ORDER BY id, px"}
        """);

    assertThat(pipeline.table("px").step().inputs()).containsExactly("a", "b");
  }

  @Test
  void variablesAreFilledInAfterParsing() {
    Pipeline pipeline =
        read(
            """
        kafka:
          bootstrap.servers: ${HOST}
          client.id: ${NONE:x:1}-$${HOST}
        tables: {}
        """);

    assertThat(pipeline.live().kafka())
        .isEqualTo(Map.of("bootstrap.servers", "a: {b}", "client.id", "x:1-${HOST}"));
    refusalOf("name: ${NONE}\ntables: {}")
        .hasMessageStartingWith("p.yaml:1:7: the environment variable NONE is not set");
  }

  @Test
  void commasInsideBracketsDoNotSplitATypeOrAnExpression() {
    Pipeline pipeline =
        read(
            """
        \uFEFFtables:\r
          t: {file: t.csv, type: {a: DECIMAL(9, 2), b: decimal(7,2), c: ROW<x INT, y INT>}, select: [ROUND(a, 1) AS a, b]}\r
        """);

    assertThat(((FileTable) pipeline.table("t").step()).options().types().values())
        .map(LogicalType::asSummaryString)
        .containsExactly("DECIMAL(9, 2)", "DECIMAL(7, 2)", "ROW<`x` INT, `y` INT>");
    assertThat(pipeline.table("t").select())
        .map(SqlText::text)
        .containsExactly("ROUND(a, 1) AS a", "b");
  }

  @Test
  void secretsStayOutOfMessages() {
    refusalOf("kafka:\n  password: \"hunter2\n")
        .hasMessageContaining("p.yaml:")
        .hasMessageNotContaining("hunter2");
    refusalOf("schema-registry: ftp://me:${SECRET}@localhost\ntables: {}")
        .hasMessageNotContaining("hunter2");

    LiveSettings.SchemaRegistry registry =
        read("schema-registry: http://me:${SECRET}@localhost:1/x\ntables: {}")
            .live()
            .schemaRegistry();
    assertThat(registry).hasToString("http://localhost:1/x");
    assertThat(registry.password()).isEqualTo("hunter2");
  }

  @Test
  void inputPastALimitIsRefused() {
    refusalOf("tables: " + "[".repeat(10_000)).hasMessageContaining("64 deep");
    refusalOf("flink: &a {x: *a}\ntables: {}").hasMessageContaining("64 deep");
    refusalOf("#".repeat(Limits.PIPELINE_BYTES + 1)).hasMessageContaining("4 MiB");
  }

  @Test
  void mistakesThatWouldLoseRowsAreRefused() {
    refusalOf("tables:\n  a: {file: a.csv}\n  a: {file: b.csv}")
        .hasMessage("p.yaml:3:3: \"a\" is given twice");
    refusalOf(
            "tables: {a: {file: a.csv}, b: {file: b.csv}}\noutputs: {a: {file: o.csv}, b: {file: ./o.csv}}")
        .hasMessageContaining("a and b are both written to the file o.csv");
    refusalOf("tables: {a: {file: a.csv, time: t, time-range: [2024-02-01, 2024-01-01]}}")
        .hasMessageContaining("ends before it starts");
    refusalOf("tables: {a: {file: a.csv, time: t, as-of: 01/02/2024}}")
        .hasMessageContaining("day-first or month-first");
  }
}
