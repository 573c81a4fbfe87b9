package dev.tenon.jobs.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.run.Terminal;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Draws grids on a terminal's alternate screen, rewriting only the lines that changed. The last two
 * lines scroll by themselves, so that what the user types there is never drawn over. Where standard
 * output is no terminal, each drawing is printed as plain text.
 */
public final class Screen implements AutoCloseable {
  /** How often a terminal is worth drawing. */
  public static final Duration FRAME = Duration.ofMillis(100);

  private static final String ESCAPE = "\u001b";
  private static final int TYPING_LINES = 2;
  private static final int NOTE_LINES = 2;
  private static final int FRAMES_BETWEEN_MEASURING = 10;

  private final Terminal terminal;
  private Size size = Size.USUAL;
  private List<String> drawn = List.of();
  private long frames;

  private record Size(int height, int width) {
    static final Size USUAL = new Size(24, 80);

    /** Asks the controlling terminal, since standard input may be a pipe of rows. */
    static Size measure() {
      try {
        Process stty =
            new ProcessBuilder("stty", "size")
                .redirectInput(new File("/dev/tty"))
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        Matcher answer =
            Pattern.compile("([1-9]\\d*) ([1-9]\\d*)")
                .matcher(new String(stty.getInputStream().readAllBytes(), UTF_8));
        return answer.find()
            ? new Size(
                Math.max(6, Integer.parseInt(answer.group(1))), Integer.parseInt(answer.group(2)))
            : USUAL;
      } catch (IOException noTerminal) {
        return USUAL;
      }
    }
  }

  public Screen(Terminal terminal) {
    this.terminal = terminal;
  }

  /** Shows the grids one below the other, and a note under them. */
  public void draw(List<LiveGrid> grids, String note) throws IOException {
    if (!terminal.outIsTerminal()) {
      write(
          layout(grids, 10 * grids.size()).stream()
              .map(line -> line.plain() + "\n")
              .collect(Collectors.joining()));
      return;
    }
    StringBuilder frame = new StringBuilder(frames == 0 ? ESCAPE + "[?1049h" : "");
    Size now = frames++ % FRAMES_BETWEEN_MEASURING == 0 ? Size.measure() : size;
    if (drawn.isEmpty() || !now.equals(size)) {
      size = now;
      drawn = List.of();
      int typing = size.height() - TYPING_LINES + 1;
      frame.append("%1$s[2J%1$s[%2$d;%3$dr%1$s[%3$d;1H".formatted(ESCAPE, typing, size.height()));
    }
    List<String> notes = note.lines().limit(NOTE_LINES).toList();
    int room = size.height() - TYPING_LINES - notes.size();
    List<String> lines = new ArrayList<>(Collections.nCopies(room, ""));
    List<Line> content = layout(grids, room);
    for (int i = 0; i < Math.min(room, content.size()); i++) {
      lines.set(i, content.get(i).styled(size.width()));
    }
    notes.forEach(line -> lines.add(Line.of(line, Line.Style.NOTE).styled(size.width())));
    for (int i = 0; i < lines.size(); i++) {
      if (i >= drawn.size() || !lines.get(i).equals(drawn.get(i))) {
        frame.append("%1$s7%1$s[%2$d;1H%1$s[K%3$s%1$s8".formatted(ESCAPE, i + 1, lines.get(i)));
      }
    }
    drawn = lines;
    write(frame.toString());
  }

  /**
   * Each grid gets an even share of the lines that those above it left, and a blank one after it.
   */
  private static List<Line> layout(List<LiveGrid> grids, int height) {
    List<Line> lines = new ArrayList<>();
    for (int i = 0; i < grids.size(); i++) {
      lines.addAll(grids.get(i).lines((height - lines.size()) / (grids.size() - i) - 1));
      lines.add(new Line(List.of()));
    }
    return lines;
  }

  private void write(String text) throws IOException {
    terminal.out().write(text.getBytes(UTF_8));
    terminal.out().flush();
  }

  /** Gives the terminal back as it was. */
  @Override
  public void close() throws IOException {
    if (frames > 0) {
      write(ESCAPE + "[r" + ESCAPE + "[?1049l");
    }
  }
}
