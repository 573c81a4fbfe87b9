package dev.tenon.jobs.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.session.SessionListener;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ScreenTest {
  private Instant now = Instant.EPOCH;
  private final LiveGrid grid = new LiveGrid("prices", List.of("ric", "bid"), () -> now);
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  @Test
  void alignsRowsInKeyOrderAndSaysHowManyDoNotFit() {
    put(3, "gone", "1");
    put(2, "日本", "5");
    put(1, "VOD.L", "100.5");
    put(4, "hidden", "1");
    grid.remove(new byte[] {3});

    assertThat(grid.lines(4))
        .extracting(Line::plain)
        .containsExactly("prices  2 of 3 rows", "ric      bid", "VOD.L  100.5", "日本       5");
  }

  @Test
  void aSessionsRowsAreInKeyOrderAndBringTheirOwnColumns() {
    SessionGrid session = new SessionGrid("ticket");
    session.apply(new SessionListener.RowChange("t", Map.of("id", 10), Map.of("note", "ten")));
    session.apply(
        new SessionListener.RowChange("t", Map.of("id", 9), Map.of("bid", new BigDecimal("1E+2"))));
    session.apply(new SessionListener.RowChange("t", Map.of("id", "9"), Map.of("note", "text")));
    session.apply(new SessionListener.RowChange("t", Map.of("id", "9"), null));

    assertThat(session.grid().lines(10))
        .extracting(Line::plain)
        .containsExactly("ticket  2 rows", "bid  note", "100", "     ten");
  }

  @Test
  void aLogShowsItsNewestRows() {
    IntStream.range(0, 1000).forEach(i -> grid.append(() -> Map.of("bid", "" + i)));
    assertThat(grid.lines(4).subList(2, 4))
        .extracting(line -> line.plain().strip())
        .containsExactly("998", "999");
  }

  @Test
  void redrawsOnlyTheChangedLineAndMarksTheChangedCellForAWhile() throws IOException {
    put(1, "A", "100");
    put(2, "B", "200");
    now = now.plusSeconds(5);
    try (Screen screen = onTerminal()) {
      assertThat(draw(screen)).contains("A    100", "B    200");
      put(2, "B", "199");
      assertThat(draw(screen)).contains("B    \u001b[7;31m199\u001b[m").doesNotContain("100");
      now = now.plusSeconds(5);
      assertThat(draw(screen)).contains("B    199");
      assertThat(draw(screen)).isEmpty();
    }
    assertThat(out.toString(UTF_8)).endsWith("\u001b[?1049l");
  }

  @Test
  void passesNoControlCharacterOn() throws IOException {
    grid.put(new byte[] {1}, () -> Map.of("ric", "\u001b]0;x\u0007", "a\rb", "\u009b2J"));
    try (Screen screen = onTerminal()) {
      assertThat(draw(screen))
          .contains("\\x1b]0;x\\x07", "a\\rb", "\\x9b2J")
          .doesNotContain("\u001b]", "\u0007", "\r", "\u009b");
    }
  }

  @Test
  void cutsALineAtTheTerminalsEdge() {
    assertThat(Line.of("日本語のテキスト", Line.Style.PLAIN).styled(6)).isEqualTo("日本…");
  }

  private void put(int key, String ric, String bid) {
    grid.put(new byte[] {(byte) key}, () -> Map.of("ric", ric, "bid", bid));
  }

  private Screen onTerminal() {
    return new Screen(
        new Terminal(
            InputStream.nullInputStream(), out, System.err, Path.of(""), Map.of(), true, false));
  }

  private String draw(Screen screen) throws IOException {
    out.reset();
    screen.draw(List.of(grid), "");
    return out.toString(UTF_8);
  }
}
