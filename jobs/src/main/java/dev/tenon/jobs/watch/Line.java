package dev.tenon.jobs.watch;

import dev.tenon.jobs.run.Terminal;
import dev.tenon.schemas.text.NumberText;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jline.utils.WCWidth;

/**
 * One line of a screen: stretches of text that no terminal takes for an order, two spaces apart.
 */
record Line(List<Span> spans) {
  private static final int WIDEST_COLUMN = 40;
  private static final String GAP = "  ";

  /** What a stretch means, with the parameters of the escape sequence that shows it. */
  enum Style {
    PLAIN(""),
    TITLE("1"),
    NOTE("2"),
    HEADER("4"),
    NEW("1"),
    CHANGED("7"),
    UP("7;32"),
    DOWN("7;31");

    private final String code;

    Style(String code) {
      this.code = code;
    }
  }

  /** Text without control characters. */
  record Span(String text, Style style) {
    private static final int LONGEST = 1000;

    static Span of(String text, Style style) {
      return new Span(
          Terminal.printable(text.length() > LONGEST ? text.substring(0, LONGEST) : text), style);
    }
  }

  static Line of(String text, Style style) {
    return new Line(List.of(Span.of(text, style)));
  }

  /** Pads the cells of a header and its rows into columns, with numbers to the right. */
  static List<Line> aligned(List<List<Span>> table) {
    List<Line> lines = table.stream().map(row -> new Line(new ArrayList<>())).toList();
    for (int i = 0; i < table.get(0).size(); i++) {
      int column = i;
      List<Span> cells = table.stream().map(row -> row.get(column)).toList();
      int width =
          Math.min(
              WIDEST_COLUMN, cells.stream().mapToInt(cell -> width(cell.text())).max().orElse(0));
      boolean numbers =
          cells.stream()
              .skip(1)
              .allMatch(
                  cell -> cell.text().isEmpty() || NumberText.exact(cell.text(), false) != null);
      for (int row = 0; row < cells.size(); row++) {
        String text = cut(cells.get(row).text(), width);
        String padding = " ".repeat(width - width(text));
        lines
            .get(row)
            .spans()
            .add(new Span(numbers ? padding + text : text + padding, cells.get(row).style()));
      }
    }
    return lines;
  }

  /** The line without styles. */
  String plain() {
    return spans.stream().map(Span::text).collect(Collectors.joining(GAP)).stripTrailing();
  }

  /** The line with its styles, cut to a terminal's width. */
  String styled(int width) {
    StringBuilder line = new StringBuilder();
    int room = width;
    for (Span span : spans) {
      String text = cut(span.text(), room);
      line.append(
          span.style() == Style.PLAIN
              ? text
              : "\u001b[" + span.style().code + "m" + text + "\u001b[m");
      room -= width(text) + GAP.length();
      if (room <= 0) {
        break;
      }
      line.append(GAP);
    }
    return line.toString();
  }

  private static String cut(String text, int room) {
    if (width(text) <= room) {
      return text;
    }
    StringBuilder kept = new StringBuilder();
    int used = 1;
    for (int character : text.codePoints().toArray()) {
      used += Math.max(0, WCWidth.wcwidth(character));
      if (used > room) {
        break;
      }
      kept.appendCodePoint(character);
    }
    return kept + "…";
  }

  private static int width(String text) {
    return text.codePoints().map(character -> Math.max(0, WCWidth.wcwidth(character))).sum();
  }
}
