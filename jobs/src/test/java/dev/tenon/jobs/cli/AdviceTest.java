package dev.tenon.jobs.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.Workdir;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Follows the advice of each refusal about types, times, headers and encodings. */
class AdviceTest {
  private static final String MICROS = "ts,px\n1735689601000000,10\n1735689603000000,11\n";
  private static final String MILLIS = "ts,bid\n1735689600000,1\n1735689602000,2\n";
  private static final String JOINED = "ts,px,bid\n1735689601000000,10,1\n1735689603000000,11,2\n";
  private static final String DAYS = "day\n2024-02-10\n";

  @TempDir Path path;

  /**
   * @param advice words of the refusal
   * @param flags what those words ask for; the same unless they leave a value to the user
   */
  private record Case(
      String left, String right, String command, String advice, String flags, String rows) {
    Case(String left, String right, String command, String advice, String rows) {
      this(left, right, command, advice, advice, rows);
    }

    @Override
    public String toString() {
      return command + " " + flags;
    }
  }

  private static List<Case> cases() {
    return List.of(
        new Case(
            "k\nZürich\n",
            "k,n\nZürich,1\n",
            "join l.csv r.1252.csv --on k",
            "--right-encoding windows-1252",
            "k,n\nZürich,1\n"),
        new Case(
            "k\nZürich\n",
            "{\"k\": \"Zürich\", \"n\": 1}\n",
            "join l.csv r.1252.csv --on k --right-input-format jsonl",
            "--right-encoding windows-1252",
            "k,n\nZürich,1\n"),
        new Case(
            "k\nZürich\n",
            "[{\"k\": \"Zürich\", \"n\": 1}]",
            "join l.csv r.1252.csv --on k --right-input-format jsonl",
            "--right-encoding windows-1252",
            "k,n\nZürich,1\n"),
        new Case(
            "k\n1\n",
            "1,5\n2,6\n",
            "join l.csv r.csv --on k",
            "--right-names a,b,c",
            "--right-names k,n",
            "k,n\n1,5\n"),
        new Case("", "1,5\n2,6\n", "concat r.csv", "--no-header", "column_1,column_2\n1,5\n2,6\n"),
        new Case("", "1,5\n2,6\n", "concat r.csv", "--header", "1,5\n2,6\n"),
        new Case(
            "",
            "a,a\n2,6\n",
            "concat r.csv",
            "--header --names a,b,c",
            "--header --names a,b",
            "a,b\n2,6\n"),
        new Case(MICROS, MILLIS, "asof l.csv r.csv --on ts", "--time-format epoch", JOINED),
        new Case(MICROS, MILLIS, "asof l.csv r.parquet --on ts", "--time-format epoch", JOINED),
        new Case(
            MICROS,
            MILLIS,
            "asof l.csv r.csv --on ts",
            "--type ts=BIGINT",
            JOINED.replace(",1\n", ",2\n")),
        new Case(
            MILLIS,
            "ts,n\n1735689599000,7\n",
            "asof l.csv r.csv --on ts --tolerance 2s",
            "--time-format epoch",
            "ts,bid,n\n1735689600000,1,7\n1735689602000,2,\n"),
        new Case(
            "ts\n2025-01-01T00:00:01Z\n",
            MILLIS,
            "asof l.csv r.csv --on ts",
            "--time-format epoch",
            "ts,bid\n2025-01-01T00:00:01Z,1\n"),
        new Case(
            "ts\n2025-01-01T00:00:01Z\n",
            MILLIS,
            "asof l.csv r.parquet --on ts --type ts=TIMESTAMP_LTZ",
            "--right-time-format epoch",
            "ts,bid\n2025-01-01T00:00:01Z,1\n"),
        new Case(
            "",
            MILLIS,
            "concat r.csv --type ts=TIMESTAMP --format jsonl",
            "--time-format epoch",
            "{\"ts\":\"2025-01-01T00:00:00\",\"bid\":1}\n{\"ts\":\"2025-01-01T00:00:02\",\"bid\":2}\n"),
        new Case(
            MICROS,
            MILLIS + "5,0\n",
            "asof l.csv r.csv --on ts --time-format epoch",
            "--right-time-format epoch-s, epoch-ms",
            "--right-time-format epoch-ms",
            JOINED),
        new Case(
            MICROS,
            MILLIS + "-1,0\n",
            "asof l.csv r.csv --on ts --time-format epoch",
            "--right-null",
            "--right-null -1",
            JOINED),
        new Case(
            DAYS,
            "day,n\n03/02/2024,1\n",
            "asof l.csv r.csv --on day",
            "--right-time-format day-first",
            "day,n\n2024-02-10,1\n"),
        new Case(
            DAYS,
            "day,n\n03/02/2024,1\nn.a.,2\n",
            "asof l.csv r.parquet --on day --right-type day=DATE --right-null n.a.",
            "--right-time-format day-first",
            "day,n\n2024-02-10,1\n"),
        new Case(
            DAYS,
            "day,n\n-,0\n2024-02-03,1\n",
            "asof l.csv r.csv --on day",
            "--right-null",
            "--right-null -",
            "day,n\n2024-02-10,1\n"),
        new Case(
            DAYS,
            "day,n\n2024 02 03,1\n",
            "asof l.csv r.csv --on day",
            "--right-time-format",
            "--right-time-format 'yyyy MM dd'",
            "day,n\n2024-02-10,1\n"),
        new Case(
            DAYS,
            "day,n\n2024 02 03,1\n",
            "asof l.csv r.parquet --on day --right-type day=DATE",
            "--right-time-format",
            "--right-time-format 'yyyy MM dd'",
            "day,n\n2024-02-10,1\n"),
        new Case(
            DAYS,
            "day,n\n20240203,1\n",
            "asof l.csv r.csv --on day",
            "--type",
            "--right-type day=DATE --right-time-format yyyyMMdd",
            "day,n\n2024-02-10,1\n"),
        new Case(
            DAYS,
            "day,n\n2024-02-10T00:00:00Z,1\n",
            "asof l.csv r.csv --on day",
            "--timezone Europe/London",
            "day,n\n2024-02-10,1\n"),
        new Case(
            "day\n2024-02-10T00:00:00Z\n",
            "day,n\n2024-02-09T00:00:00Z,1\n2024-02-10 00:30,2\n",
            "asof l.csv r.csv --on day",
            "--right-timezone",
            "--right-timezone +01:00",
            "day,n\n2024-02-10T00:00:00Z,2\n"),
        new Case(
            "",
            "ts\n2024-02-10T00:00:00Z\n",
            "concat r.csv --type ts=TIMESTAMP --format jsonl",
            "--timezone",
            "--timezone +01:00",
            "{\"ts\":\"2024-02-10T01:00:00\"}\n"),
        new Case(
            "ts\n2024-10-27T01:00:00Z\n",
            "ts,n\n2024-10-27 01:30,1\n",
            "asof l.csv r.csv --on ts --timezone Europe/London",
            "+01:00",
            "--right-timezone +01:00",
            "ts,n\n2024-10-27T01:00:00Z,1\n"),
        new Case(
            "lot size\n1075\n",
            "lot size,n\n\"1,075\",x\n",
            "join l.csv r.csv --on 'lot size'",
            "--right-type 'lot size=BIGINT'",
            "lot size,n\n1075,x\n"),
        new Case(
            "k\n1.075\n",
            "k,n\n\"1,075\",x\n",
            "join l.csv r.csv --on k",
            "--right-type k=DOUBLE",
            "k,n\n1.075,x\n"),
        new Case(
            "k\n7\nA\nB\n",
            "k,n\n7,x\n",
            "join l.csv r.parquet --on k",
            "--type",
            "--type k=STRING",
            "k,n\n7,x\n"),
        new Case(
            "k\n-\n7\n",
            "k,n\n7,x\n",
            "join l.csv r.parquet --on k",
            "--left-null",
            "--left-null -",
            "k,n\n7,x\n"),
        new Case(
            "k\n0.5\n",
            "k\n9007199254740993\n",
            "concat l.csv r.parquet",
            "--type",
            "--type k=DECIMAL(20,1)",
            "k\n0.5\n9007199254740993.0\n"));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void theAdviceGivesTheRightRows(Case refused) throws IOException {
    Workdir dir = new Workdir(path).with("l.csv", refused.left).with("r.csv", refused.right);
    Files.writeString(path.resolve("r.1252.csv"), refused.right, Charset.forName("windows-1252"));
    if (refused.command.contains("r.parquet")) {
      dir.output("concat r.csv -o r.parquet");
    }
    assertThat(dir.refusal(refused.command)).contains(refused.advice);
    assertThat(dir.output(refused.command + " " + refused.flags)).isEqualTo(refused.rows);
  }
}
