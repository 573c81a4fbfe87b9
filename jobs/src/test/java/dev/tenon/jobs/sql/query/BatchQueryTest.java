package dev.tenon.jobs.sql.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.Workdir;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchQueryTest {
  @TempDir Path folder;
  private Workdir here;

  @BeforeEach
  void start() {
    here = new Workdir(folder);
  }

  private Workdir query(String sql) {
    return here.with(
        "p.yaml",
        "outputs: {q: {file: \"-\"}}\ntables:\n  t: {file: t.csv}\n  q:\n    sql: >\n      "
            + sql
            + "\n");
  }

  private String rows(String sql) {
    return String.join(" ", query(sql).output("run p.yaml").lines().skip(1).toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT COUNT(*) FROM (SELECT DISTINCT * FROM t)                      | 2
          SELECT * FROM t EXCEPT SELECT * FROM t WHERE id = 2                  | 1,10.0
          WITH u(a, b) AS (SELECT * FROM t) SELECT MAX(b) FROM u               | 10.0
          SELECT * FROM t ORDER BY 2                                           | 2,9.0 1,10.0 1,10.0
          SELECT * FROM t ORDER BY id DESC LIMIT 1                             | 2,9.00
          SELECT t.* FROM t JOIN (SELECT MAX(id) AS m FROM t) ON id = m        | 2,9.00
          SELECT * FROM t WHERE id = 2 UNION ALL SELECT * FROM t WHERE id = 1  | 1,10.0 1,1e1 2,9.00
          """)
  void aWildcardComparesValuesAndOtherwiseKeepsText(String sql, String expected) {
    here.with("t.csv", "id,x\n1,10.0\n1,1e1\n2,9.00\n");
    assertThat(rows(sql)).isEqualTo(expected);
  }

  @Test
  void sumsAreExactAndNeverWrapAround() {
    here.with("t.csv", "n,x\n2000000000,1e16\n2000000000,1\n1,-1e16\n");
    assertThat(
            rows(
                "SELECT SUM(i), AVG(i), STDDEV_POP(i), SUM(x), SUM(DISTINCT i), SUM(CAST(n AS DECIMAL(12, 1))) FROM (SELECT CAST(n AS INT) AS i, n, x FROM t)"))
        .isEqualTo("4000000001,1333333333,942809041,1.0,2000000001,4000000001.0");
    assertThat(query("SELECT SUM(n * 4000000000) FROM t").refusal("run p.yaml"))
        .contains("p.yaml:5:", "16000000004000000000", "does not fit BIGINT");
  }

  @Test
  void aRangeOfTimeReachesBackFromEachRow() {
    here.with(
        "t.csv",
        """
        clock,instant,n
        2024-01-02 09:00:00,2024-01-02T09:00:00Z,1
        2024-01-02 09:00:05,2024-01-02T09:00:05Z,2
        2024-01-02 09:00:10.000001,2024-01-02T09:00:10Z,4
        """);
    assertThat(
            rows(
                "SELECT SUM(n) OVER (ORDER BY clock RANGE INTERVAL '5' SECOND PRECEDING), SUM(n) OVER w FROM t"
                    + " WINDOW w AS (ORDER BY instant DESC RANGE BETWEEN INTERVAL '0:05' MINUTE TO SECOND PRECEDING AND CURRENT ROW) ORDER BY n"))
        .isEqualTo("1,3 3,6 4,4");
    assertThat(
            query("SELECT SUM(n) OVER (ORDER BY clock RANGE INTERVAL '1' MONTH PRECEDING) FROM t")
                .refusal("run p.yaml"))
        .contains("p.yaml:5:", "INTERVAL '30' DAY");
  }
}
