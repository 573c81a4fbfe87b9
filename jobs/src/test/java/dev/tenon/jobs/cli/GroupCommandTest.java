package dev.tenon.jobs.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.Workdir;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GroupCommandTest {
  @TempDir Path folder;

  @Test
  void groupsEqualDuckDbsInOrder() throws Exception {
    Workdir here = new Workdir(folder);
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = duck.createStatement()) {
      // Quarters add up exactly in DuckDB's doubles too.
      sql.execute(
          """
          COPY (SELECT nullif('S' || hash(i, 1) %% 40, 'S7') AS ric, nullif(hash(i, 2) %% 300, 0)::INT AS desk,
                  TIMESTAMP '2024-01-01' + INTERVAL (i * 7919 %% 200000) SECOND AS ts,
                  nullif(hash(i, 3) %% 50, 1) / 4.0::DOUBLE AS px, nullif(hash(i, 4) %% 9, 2)::INT AS size,
                  (hash(i, 5) %% 10000 / 100)::DECIMAL(9, 2) AS fee
                FROM range(200000) r(i)) TO '%s' (ROW_GROUP_SIZE 20000)
          """
              .formatted(folder.resolve("t.parquet")));
      here.output(
          "group t.parquet --by ric,desk --time ts -p 3 -o g.parquet --aggregate n=count(*) --aggregate priced=count(px)"
              + " --aggregate volume=sum(size) --aggregate fees=sum(fee) --aggregate mean=mean(px) --aggregate vwap=wmean(px,size)"
              + " --aggregate low=min(px) --aggregate high=max(fee) --aggregate open=first(px) --aggregate close=last(px)");
      ResultSet counts =
          sql.executeQuery(
              """
              WITH theirs AS (
                  SELECT ric, desk, count(*), count(px), sum(size), sum(fee), avg(px),
                    sum(px * size) / nullif(sum(size) FILTER (px IS NOT NULL), 0), min(px), max(fee), arg_min(px, ts), arg_max(px, ts),
                    row_number() OVER (ORDER BY ric NULLS LAST, desk NULLS LAST) - 1
                  FROM '%s' GROUP BY ric, desk),
                ours AS (FROM read_parquet('%s', file_row_number = true))
              SELECT (SELECT count(*) FROM theirs), (SELECT count(*) FROM ours), (SELECT count(*) FROM (FROM theirs INTERSECT FROM ours))
              """
                  .formatted(folder.resolve("t.parquet"), folder.resolve("g.parquet")));
      assertThat(counts.next()).isTrue();
      assertThat(counts.getLong(1))
          .isGreaterThan(1000)
          .isEqualTo(counts.getLong(2))
          .isEqualTo(counts.getLong(3));
    }
  }

  @Test
  void aKeyedFileCountsItsNewestRowsAndTextKeepsItsSpelling() {
    Workdir here =
        new Workdir(folder)
            .with(
                "t.csv",
                "id,ts,px,size\n1,2024-01-02,9,9\n1,2024-01-03,0.10,1\n2,2024-01-01,0.4,2\n")
            .with(
                "p.yaml",
                """
                tables:
                  t: {file: t.csv, key: id, time: ts}
                  all: {group: {from: t, aggregate: {vwap: wmean(px, size), px: last(px), n: count(*)}}}
                outputs: {all: {file: "-"}}
                """);
    assertThat(here.output("run p.yaml")).isEqualTo("vwap,px,n\n0.3,0.10,2\n");
    assertThat(here.refusal("group t.csv --by id --aggregate px=last(px)"))
        .contains("needs a time", "--time");
  }
}
