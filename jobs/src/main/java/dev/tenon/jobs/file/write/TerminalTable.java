package dev.tenon.jobs.file.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.text.NumberText;
import dev.tenon.schemas.text.TextParser;
import dev.tenon.schemas.values.ValueReader;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jline.utils.WCWidth;

/**
 * Shows a table to a person: columns aligned by their first rows, numbers to the right, and no
 * control character passed on.
 */
public final class TerminalTable implements Encoding.Writer {
  private static final int ROWS_MEASURED = 1_000;
  private static final int WIDEST_PADDING = 60;

  private final Writer out;
  private final List<ValueReader> values;
  private final int[] widths;
  private final boolean[] numbers;
  private final List<List<String>> waiting = new ArrayList<>();
  private boolean measured;

  public TerminalTable(TableSchema table, OutputStream out) {
    this.out = new OutputStreamWriter(out, UTF_8);
    this.values =
        IntStream.range(0, table.width()).mapToObj(i -> new ValueReader(table, i)).toList();
    this.widths = new int[table.width()];
    this.numbers = new boolean[table.width()];
    waiting.add(table.names().stream().map(Terminal::printable).toList());
  }

  @Override
  public void write(Block block) throws IOException {
    for (Block.Cursor rows = block.cursor(); rows.next(); ) {
      waiting.add(
          values.stream()
              .map(value -> Terminal.printable(Objects.toString(value.text(rows.row()), "")))
              .toList());
    }
    if (waiting.size() > ROWS_MEASURED) {
      print();
    }
  }

  private void print() throws IOException {
    if (!measured) {
      measure();
    }
    for (List<String> cells : waiting) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(Math.max(0, widths[i] - width(cells.get(i))));
        line.append(numbers[i] ? padding + cells.get(i) : cells.get(i) + padding).append("  ");
      }
      out.write(line.toString().stripTrailing() + "\n");
    }
    waiting.clear();
  }

  private void measure() {
    measured = true;
    for (int i = 0; i < widths.length; i++) {
      int column = i;
      widths[i] =
          Math.min(
              WIDEST_PADDING,
              waiting.stream().mapToInt(cells -> width(cells.get(column))).max().orElse(0));
      numbers[i] =
          waiting.size() > 1
              && waiting.stream()
                  .skip(1)
                  .map(cells -> cells.get(column))
                  .allMatch(
                      cell ->
                          TextParser.isNullMarker(cell) || NumberText.exact(cell, false) != null);
    }
    waiting.add(1, Arrays.stream(widths).mapToObj("-"::repeat).toList());
  }

  private static int width(String text) {
    return text.codePoints().map(character -> Math.max(0, WCWidth.wcwidth(character))).sum();
  }

  @Override
  public void close() throws IOException {
    try (out) {
      print();
    }
  }
}
