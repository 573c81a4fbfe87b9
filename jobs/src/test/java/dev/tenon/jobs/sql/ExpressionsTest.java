package dev.tenon.jobs.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.Workdir;
import dev.tenon.jobs.file.ColumnBound;
import dev.tenon.jobs.file.ScanHints;
import dev.tenon.jobs.pipeline.SqlText;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExpressionsTest {
  @TempDir Path folder;
  private Workdir here;

  @BeforeEach
  void writeInput() {
    here =
        new Workdir(folder)
            .with(
                "t.csv",
                """
        id,time,year,Close,zip,day
        1,2024-01-02 09:00:00,2023,51.950,01001,03/02/2024
        2,2024-01-02 10:00:00,2024,NA,02134,04/02/2024
        3,2024-01-03 09:00:00,2024,1e2,x,05/02/2024
        """);
  }

  private Workdir pipeline(String tables) {
    return here.with("p.yaml", "outputs: {out: {file: \"-\"}}\ntables:\n" + tables.indent(2));
  }

  @Test
  void whereKeepsTheTextOfTheRowsThatPass() {
    assertThat(
            pipeline("out: {file: t.csv, where: close > 50 AND year <= EXTRACT(YEAR FROM time)}")
                .output("run p.yaml"))
        .isEqualTo(
            """
        id,time,year,Close,zip,day
        1,2024-01-02 09:00:00,2023,51.950,01001,03/02/2024
        3,2024-01-03 09:00:00,2024,1e2,x,05/02/2024
        """);
  }

  @Test
  void selectComputesRenamesAndCopies() {
    assertThat(
            pipeline(
                    "out: {file: t.csv, where: id <> 2, select: [close AS px, ROUND(close * 2, 1) twice, time + INTERVAL '1' DAY AS next, 6 / (id - 2)]}")
                .output("run p.yaml"))
        .isEqualTo(
            """
        px,twice,next,6 / (id - 2)
        51.950,103.9,2024-01-03T09:00:00,-6
        1e2,200.0,2024-01-04T09:00:00,6
        """);
  }

  @Test
  void expressionsApplyToEachMatchOfAGlobAndAfterAStep() {
    here.with("in/a.csv", "k,v\n1,5\n2,50\n")
        .with("in/b.csv", "v,k\n70.5,2\n7,3\n")
        .with("in/c.csv", "k,v\n");

    assertThat(
            pipeline(
                    """
        parts: {file: in/*.csv, where: v > 6}
        out: {merge: {inputs: parts, on: k}, select: [k, v_a + v_b AS total]}
        """)
                .output("run p.yaml"))
        .isEqualTo("k,total\n2,120.5\n3,\n");
  }

  @Test
  void anExpressionMayGiveAnyType() {
    pipeline(
        """
    out:
      file: t.csv
      where: id = 3
      select:
        - "'ab' AS constant"
        - UPPER(zip) || '-' AS text
        - CASE WHEN id = 3 THEN 'a' ELSE 'bcd' END AS choice
        - CAST(NULL AS STRING) AS nothing
        - CAST(close AS DECIMAL(30, 1)) AS wide
        - CAST(time AS DATE) AS on_day
        - CAST(zip AS BYTES) AS raw_zip
        - ARRAY[zip] AS list
        - MAP[zip, id] AS pairs
        - CAST(ROW(zip) AS ROW<z STRING>) AS struct
    """);
    assertThat(here.output("run p.yaml").lines())
        .last()
        .isEqualTo(
            "ab,X-,a,,100.0,2024-01-03,x,\"[\"\"x\"\"]\",\"{\"\"x\"\":3}\",\"{\"\"z\"\":\"\"x\"\"}\"");
  }

  @Test
  void aQueryThatOrdersByAColumnsNumberOrdersByItsValues() {
    here.with("n.csv", "n\n10\n9\n");
    assertThat(
            pipeline("t: {file: n.csv}\nout: {sql: SELECT * FROM t ORDER BY 1}")
                .output("run p.yaml"))
        .isEqualTo("n\n9\n10\n");
  }

  @Test
  void aQueryCanSumAColumnWithoutValues() {
    here.with("h.csv", "px\n");
    assertThat(
            pipeline("h: {file: h.csv}\nout: {sql: 'SELECT SUM(px) AS s, COUNT(*) AS n FROM h'}")
                .output("run p.yaml"))
        .isEqualTo("s,n\n,0\n");
  }

  @Test
  void theClockFunctionsShowTheStartOfTheRunInTheTablesZone() {
    pipeline(
        """
        out:
          file: t.csv
          timezone: "+14:00"
          where: CURRENT_DATE > DATE '2025-01-01' AND LOCALTIME = CURRENT_TIME AND time < LOCALTIMESTAMP(3)
          select: [NOW() AS a, CURRENT_TIMESTAMP AS b, current_date AS c]
        """);
    Instant before = Instant.now().minusMillis(1);
    List<String> lines = here.output("run p.yaml").lines().skip(1).toList();
    Instant now = Instant.parse(lines.get(0).substring(0, lines.get(0).indexOf(',')));

    assertThat(now).isBetween(before, Instant.now());
    assertThat(lines)
        .hasSize(3)
        .containsOnly(now + "," + now + "," + LocalDate.ofInstant(now, ZoneOffset.ofHours(14)));
  }

  @Test
  void aDateMeetsAnInstantAtItsMidnightInTheTablesZone() {
    here.with(
        "z.csv", "id,ts,d\n1,2024-01-02T04:00:00Z,2024-01-02\n2,2024-01-02T05:00:00Z,2024-01-02\n");
    pipeline(
        """
        z:
          file: z.csv
          timezone: America/New_York
          select: [id, ts, d, ts < d AS early, ts BETWEEN d AND d + INTERVAL '1' DAY AS that_day]
        out:
          sql: |
            SELECT a.id, early, that_day FROM z a
            WHERE a.ts >= DATE '2024-01-01' AND NOT (SELECT MAX(d) FROM z) = ts - INTERVAL '2' HOUR
            ORDER BY id
        """);
    assertThat(here.output("run p.yaml"))
        .isEqualTo("id,early,that_day\n1,true,false\n2,false,true\n");
  }

  @Test
  void aBadExpressionIsNamedWithItsLine() {
    assertThat(pipeline("out:\n  file: t.csv\n  where: clos > 1").refusal("explain p.yaml"))
        .contains("p.yaml:5:12", "clos", "did you mean \"Close\"?");
    assertThat(pipeline("out: {file: t.csv, where: id +}").refusal("explain p.yaml"))
        .contains("p.yaml:3:", "id +");
    assertThat(pipeline("out: {file: t.csv, where: id + 1}").refusal("explain p.yaml"))
        .contains("needs a condition");
  }

  @Test
  void aRowOnWhichAnExpressionFailsIsNamed() {
    assertThat(pipeline("out: {file: t.csv, select: CAST(zip AS INT) AS n}").refusal("run p.yaml"))
        .contains("p.yaml:3:", "zip is \"x\"");
  }

  @Test
  void aRowOnWhichAQueryFailsIsTheDatasFault() {
    pipeline("t: {file: t.csv}\nout: {sql: SELECT CAST(zip AS INT) FROM t}");

    assertThat(here.refusal("run p.yaml")).contains("p.yaml:4:", "'x'");
  }

  @Test
  void aQueryGivesItsRowsInOrderAtAnyParallelism() {
    pipeline(
        """
        t: {file: t.csv}
        out:
          sql: SELECT `year`, COUNT(*) AS n, MAX(`Close`) AS top FROM t GROUP BY `year` ORDER BY n DESC
        """);

    assertThat(here.output("run p.yaml -p 3"))
        .isEqualTo("year,n,top\n2024,2,100.0\n2023,1,51.95\n");
  }

  @Test
  void aQueryJoinsAndUnitesTables() {
    pipeline(
        """
        t: {file: t.csv}
        out:
          sql: SELECT b.zip FROM t a JOIN t b ON a.id + 1 = b.id UNION ALL SELECT 'a' FROM t WHERE id = 1
        """);

    assertThat(here.output("run p.yaml")).isEqualTo("zip\n02134\na\nx\n");
  }

  @Test
  void onlyPlainComparisonsBecomeBoundsForTheReader() {
    TableSchema table =
        TableSchema.of(
            "t",
            List.of(Column.of("a", new BigIntType()), Column.of("s", VarCharType.STRING_TYPE)));

    assertThat(
            ScanHints.bounds(
                new SqlText(
                    "a BETWEEN -1 AND 5 AND NOT a = 3 AND s = 'it''s' AND a + 1 > 2 AND a > '1'",
                    ""),
                table))
        .containsExactly(
            new ColumnBound("a", ColumnBound.Op.GE, new BigDecimal(-1)),
            new ColumnBound("a", ColumnBound.Op.LE, new BigDecimal(5)),
            new ColumnBound("s", ColumnBound.Op.EQ, "it's"));
    assertThat(ScanHints.bounds(new SqlText("a > 1 AND a < 5 OR s = 'x'", ""), table)).isEmpty();
  }
}
