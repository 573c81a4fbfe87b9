package dev.tenon.jobs.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.Workdir;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimeJoinCommandsTest {
  private final Path folder;
  private final Workdir here;

  TimeJoinCommandsTest(@TempDir Path folder) {
    this.folder = folder;
    here =
        new Workdir(folder)
            .with("l.csv", "ts,k,px\n10,A,1\n20,A,2\n")
            .with("r.csv", "ts,k,px,known\n9,A,90,9\n12,A,120,30\n");
  }

  @Test
  void windowsEqualDuckDbsRangeJoins() throws Exception {
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = duck.createStatement()) {
      for (String table : List.of("l", "r")) {
        sql.execute(
            """
            CREATE TABLE %1$s AS SELECT i AS %1$s_id, nullif(hash(i, 'k%1$s') %% 7, 0)::INT AS k,
              TIMESTAMP '2024-01-02' + to_milliseconds((hash(i, 't%1$s') %% 2000)::INT * 250) AS ts,
              nullif(hash(i, 'x%1$s') %% 50, 0)::DOUBLE / 4 AS %1$s_px, (1 + hash(i, 'w%1$s') %% 9)::BIGINT AS %1$s_size
            FROM range(1500) t(i);
            COPY %1$s TO '%2$s'
            """
                .formatted(table, folder.resolve(table + ".parquet")));
      }
      String near =
          " r ON l.k = r.k AND r.ts BETWEEN l.ts - INTERVAL 2 SECOND AND l.ts + INTERVAL 500 MILLISECOND ";
      Map<String, String> queries =
          Map.of(
              "--how full",
              "SELECT l_id, coalesce(l.k, r.k), l.* EXCLUDE (l_id, k), r.* EXCLUDE (k) FROM l FULL JOIN"
                  + near
                  + "ORDER BY l_id, CASE WHEN l_id IS NOT NULL THEN r.ts END, r_id",
              "--how anti",
              "SELECT * FROM l ANTI JOIN" + near + "ORDER BY l_id",
              "--aggregate n=count(*) --aggregate size=sum(r_size) --aggregate vwap=wmean(r_px,r_size)"
                  + " --aggregate high=max(r_px) --aggregate open=first(r_px)",
              """
              SELECT l.*, count(r_id), sum(r_size), sum(r_px * r_size) / sum(r_size) FILTER (r_px IS NOT NULL),
                max(r_px), first(r_px ORDER BY r.ts, r_id) FILTER (r_px IS NOT NULL)
              FROM l LEFT JOIN %s GROUP BY ALL ORDER BY l_id
              """
                  .formatted(near));
      for (Map.Entry<String, String> query : queries.entrySet()) {
        here.output(
            "window l.parquet r.parquet --on ts --by k --from=-2s --to 500ms -o out.parquet "
                + query.getKey());
        assertThat(rows(sql, "FROM '%s'".formatted(folder.resolve("out.parquet"))))
            .as(query.getKey())
            .hasSizeGreaterThan(300)
            .isEqualTo(rows(sql, query.getValue()));
      }
    }
  }

  private static List<String> rows(Statement sql, String query) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (ResultSet result = sql.executeQuery(query)) {
      while (result.next()) {
        StringJoiner row = new StringJoiner(",");
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.add(result.getString(column));
        }
        rows.add(row.toString());
      }
    }
    return rows;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "window --from=-2 --to 2",
        "window --to 30 --aggregate s=sum(v) --prevailing",
        "asof --horizons=-7,40"
      })
  void filesInOrderOfKeyAndTimeAreNotSortedAgain(String join) {
    String padding = "x".repeat(3000); // The order of small files is not worth a guess.
    List<String> rights =
        IntStream.range(0, 900)
            .mapToObj(i -> "K" + i / 100 + "," + i % 100 * 3 + "," + i + "," + padding + "\n")
            .toList();
    List<String> reversed = new ArrayList<>(rights);
    Collections.reverse(reversed);
    here.with(
            "l.csv",
            "k,ts\n"
                + IntStream.range(0, 500)
                    .mapToObj(i -> "K" + i / 50 + "," + i % 50 * 7 + "\n")
                    .collect(Collectors.joining()))
        .with("r.csv", "k,ts,v,note\n" + String.join("", rights))
        .with("reversed.csv", "k,ts,v,note\n" + String.join("", reversed));
    String command = join + " --on ts --by k l.csv ";
    assertThat(here.output(command + "r.csv --explain")).contains("look to be in");
    assertThat(here.output(command + "reversed.csv --explain")).contains("sorts both sides");
    assertThat(here.output(command + "r.csv")).isEqualTo(here.output(command + "reversed.csv"));
  }

  @Test
  void horizonsNameTheirColumnsAndDecideWhatWasKnown() {
    assertThat(
            here.output(
                "asof l.csv r.csv --on ts --by k --horizons=-1.5,+10 --known-at known --matched-time at"))
        .isEqualTo(
            """
            ts,k,px,px_minus1.5,known_minus1.5,at_minus1.5,px_10,known_10,at_10
            10,A,1,,,,90,9,9
            20,A,2,90,9,9,120,30,12
            """);
  }

  @Test
  void severalRightFilesAreNamedByTheirStemsAndCountedApart() {
    here.with("more/s.csv", "ts,k,px,size\n15,A,150,7\n");
    Workdir.Outcome outcome = here.run("asof l.csv r.csv more/s.csv --on ts --by k");
    assertThat(outcome.out())
        .isEqualTo("ts,k,px,px_r,known,px_s,size\n10,A,1,90,9,,\n20,A,2,120,30,150,7\n");
    assertThat(outcome.err())
        .contains("with r.csv, no unmatched rows", "with more/s.csv, 1 left row unmatched");
  }

  @Test
  void oneTableCanStandTwiceOnTheRightWithOptionsOfItsOwn() {
    here.with(
        "p.yaml",
        """
        tables:
          l: {file: l.csv}
          r: {file: r.csv}
          both:
            asof:
              left: l
              on: ts
              by: k
              tolerance: 5
              right: [r, {table: r, right-on: known, direction: forward, tolerance: 10, suffix: _next}]
            select: [ts, px_r + 1 AS behind, px_next + 1 AS ahead]
        outputs:
          both: {file: "-"}
        """);
    assertThat(here.output("run p.yaml")).isEqualTo("ts,behind,ahead\n10,91,\n20,,121\n");
  }

  @Test
  void aDateAndATimeOfDayMeetAnInstantInAZone() {
    here.with("l.csv", "Date,Time\n2024-07-01,09:30:00.000000002\n2024-07-01,\n")
        .with(
            "r.csv",
            "at,ends,v\n2024-07-01T08:30:00.000000002Z,infinity,1\n2024-07-01T08:30:01Z,,2\n");
    String on = " l.csv r.csv --left-on Date,Time --right-on at --timezone Europe/London";
    assertThat(here.output("asof" + on + " --until ends"))
        .endsWith("02,2024-07-01T08:30:00.000000002Z,infinity,1\n2024-07-01,,,,\n");
    assertThat(here.output("window" + on + " --from 1ns --to 1s --aggregate v=sum(v)"))
        .endsWith("02,2\n2024-07-01,,\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          window --from 5 --to=-5                 | from, 5, is after to, -5
          window                                  | give --from, --to or both
          window --from=-5s                       | the window's start -5s is a duration, but "ts" (BIGINT) in l.csv holds numbers
          window --to soon                        | --to: "soon" is not a duration
          window --to 1 --aggregate m=median(px)  | median
          window --to 1 --aggregate px=max(px)    | cannot name an aggregate "px"
          window --to 1 --aggregate m=max(size)   | r.csv has no such column
          window --to 1 --prevailing              | prevailing is only for a window with aggregates
          window --to 1 --aggregate m=max(px) --how inner | one row for each left row
          asof --known-at known --direction forward | known-at is only for a backward as-of join
          asof --until known --direction nearest  | until is only for a backward as-of join
          asof --until k                          | it does not hold times or numbers
          asof --horizons 1,1.0                   | the horizon 1.0 is given twice
          asof --horizons=--1                     | "--1" is not a duration or a number
          asof --on px                            | two time columns are a date and then a time of day
          """)
  void aMistakeGetsOneMessage(String line, String message) {
    assertThat(here.refusal(line + " l.csv r.csv --on ts"))
        .containsOnlyOnce("error: ")
        .contains(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          right: r, early: true              | p.yaml:4:13: early needs a key
          right: r, key: px                  | key is only for a join with early
          right: r, early: true, key: px     | early is only for topics
          right: []                          | right names no table
          right: [{table: r, early: true}]   | unknown key "early"
          """)
  void aMistakeInAPipelineGetsOneMessage(String keys, String message) {
    here.with(
        "p.yaml",
        "tables:\n  l: {file: l.csv}\n  r: {file: r.csv}\n  j: {asof: {left: l, on: ts, %s}}\noutputs:\n  j: {file: o.csv}\n"
            .formatted(keys));
    assertThat(here.refusal("run p.yaml")).containsOnlyOnce("error: ").contains(message);
  }
}
