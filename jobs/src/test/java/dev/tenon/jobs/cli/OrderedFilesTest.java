package dev.tenon.jobs.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.Workdir;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files that are large enough for a step to be planned on their order. */
class OrderedFilesTest {
  private static final int QUOTES = 60_000;
  private static final String TRADES = "ts,ric\n10,A\n30001,B\n30001,rare\n59999,A\n59999,none\n";
  private static final String JOIN = "asof trades.csv %s --on ts --by ric -p 3";

  @TempDir Path folder;

  private Workdir here;

  @BeforeEach
  void start() {
    here = new Workdir(folder).with("trades.csv", TRADES);
  }

  private static String quotes(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(
            ts ->
                "%d,%s,the quote of moment %d\n"
                    .formatted(ts, ts == 3 ? "rare" : ts % 2 == 0 ? "A" : "B", ts))
        .collect(Collectors.joining("", "ts,ric,note\n", ""));
  }

  private static String priced(String firstNote) {
    return """
        ts,ric,note
        10,A,%s
        30001,B,the quote of moment 30001
        30001,rare,the quote of moment 3
        59999,A,the quote of moment 59998
        59999,none,
        """
        .formatted(firstNote);
  }

  @Test
  void partsInOrderAreMergedAndResampledWithoutASort() {
    for (int part = 0; part < 6; part++) {
      here.with(
          "ticks/" + part + ".csv",
          IntStream.range(part * 10_000, (part + 1) * 10_000)
              .mapToObj(
                  second ->
                      LocalDate.of(2024, 3, 4)
                              .atStartOfDay()
                              .plusSeconds(second)
                              .format(DateTimeFormatter.ISO_DATE_TIME)
                          + ","
                          + second % 2
                          + "\n")
              .collect(Collectors.joining("", "ts,odd\n", "")));
    }
    String bars = "resample ticks --on ts --every 6h --by odd --aggregate n=count(*) -p 3";
    assertThat(here.output(bars + " --explain")).contains("holds one bucket");
    assertThat(here.output(bars))
        .isEqualTo(
            """
        ts,odd,n
        2024-03-04T00:00:00,0,10800
        2024-03-04T00:00:00,1,10800
        2024-03-04T06:00:00,0,10800
        2024-03-04T06:00:00,1,10800
        2024-03-04T12:00:00,0,8400
        2024-03-04T12:00:00,1,8400
        """);

    here.with("notes.csv", "ts,note\n2024-03-04T00:00:01,a\n2024-03-04T16:00:00,b\n");
    String merge = "merge ticks notes.csv --on ts --how inner -p 3";
    assertThat(here.output(merge + " --explain")).contains("side by side");
    assertThat(here.output(merge))
        .isEqualTo("ts,odd,note\n2024-03-04T00:00:01,1,a\n2024-03-04T16:00:00,0,b\n");
  }

  @Test
  void aFolderOfPartsInOrderIsJoinedWithoutASort() {
    for (int part = 0; part < 6; part++) {
      here.with("quotes/" + part + ".csv", quotes(part * QUOTES / 6, (part + 1) * QUOTES / 6));
    }
    assertThat(here.output(JOIN.formatted("quotes --explain"))).contains("walks one range of time");
    Workdir.Outcome joined = here.run(JOIN.formatted("quotes"));
    assertThat(joined.out()).isEqualTo(priced("the quote of moment 10"));
    assertThat(joined.err())
        .contains("read 60,000 rows from quotes", "read 5 rows", "1 left row unmatched")
        .doesNotContain("starting over");
  }

  @ParameterizedTest
  @CsvSource({"forward,", "nearest,the quote of moment 59999"})
  void aLastRowWithoutAKeyStaysBehindTheRowsThatLookAhead(String direction, String lastMatch) {
    here.with("trades.csv", "ts,ric\n10,A\n70000,A\n5,\n")
        .with("quotes.csv", quotes(0, QUOTES).replaceAll(",(B|rare),", ",A,"));
    String join = JOIN.formatted("quotes.csv --direction " + direction);
    assertThat(here.output(join + " --explain")).contains("sweeps one range of keys");
    Workdir.Outcome joined = here.run(join);
    assertThat(joined.out())
        .isEqualTo(
            "ts,ric,note\n10,A,the quote of moment 10\n70000,A,%s\n5,,\n",
            Objects.toString(lastMatch, ""));
    assertThat(joined.err()).doesNotContain("starting over");
  }

  @Test
  void filesKeepTheirOrderThroughWhereAndSelectUnlessThoseDrawAtRandom() {
    String pipeline =
        """
        tables:
          trades: {file: trades.csv, where: ric <> 'none'}
          quotes:
            file: quotes.csv
            where: %s
            select: [ts + 1 AS ts, ric, note]
          priced: {asof: {left: trades, right: quotes, on: ts, by: ric}}
        outputs:
          priced: {file: "-"}
        """;
    here.with("quotes.csv", quotes(0, QUOTES))
        .with("p.yaml", pipeline.formatted("ts < 9 OR ts > 40000"))
        .with("random.yaml", pipeline.formatted("RAND() < 2"));

    assertThat(here.output("explain p.yaml")).contains("walks one range of time");
    assertThat(here.output("explain random.yaml")).contains("sorts both sides");
    Workdir.Outcome joined = here.run("run p.yaml -p 3");
    assertThat(joined.out())
        .isEqualTo(
            """
            ts,ric,note
            10,A,the quote of moment 8
            30001,B,the quote of moment 7
            30001,rare,the quote of moment 3
            59999,A,the quote of moment 59998
            """);
    assertThat(joined.err()).contains("read 60,000 rows").doesNotContain("starting over");

    here.with("quotes.csv", quotes(0, QUOTES) + "8,A,a correction\n");
    assertThat(here.output("run p.yaml -p 3")).contains("10,A,a correction");
  }

  @Test
  void aJoinInOrderThatMatchesNothingShowsAKeyOfEachSide() {
    here.with("trades.csv", "ts,ric\n10,Z\n").with("quotes.csv", quotes(0, QUOTES));
    assertThat(here.run(JOIN.formatted("quotes.csv")).err())
        .contains("a key on the left is \"Z\" at 10, and one on the right is \"A\" at 0");
  }

  @Test
  void orderThatBreaksInTheLastRowOfAPipeStillGivesTheRightRows() {
    Workdir.Outcome joined =
        here.run(JOIN.formatted("-"), quotes(0, QUOTES) + "10,A,a correction\n");
    assertThat(joined.out()).isEqualTo(priced("a correction"));
    assertThat(joined.err()).contains("starting over", "read 60,001 rows");
    assertThat(joined.status()).isZero();
  }
}
