package dev.tenon.jobs.file.format;

import dev.tenon.schemas.TimeFormat;
import dev.tenon.schemas.text.NumberText;
import dev.tenon.schemas.text.TextParser;
import dev.tenon.schemas.text.TimeText;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * The first rows of text or of a sheet, and which of them has the shape of a header.
 *
 * @param rows those that are not blank
 */
public record TopRows(List<TopRows.Row> rows) {
  /** How many are enough. */
  public static final int COUNT = 60;

  /**
   * One record.
   *
   * @param end the offset at which the next one starts
   * @param afterGap whether a blank row is right above it
   * @param spaced whether a space follows every separator in it
   */
  public record Row(List<String> fields, long line, long end, boolean afterGap, boolean spaced) {
    public int width() {
      return fields.size();
    }

    int filled() {
      return (int) fields.stream().filter(field -> !field.isBlank()).count();
    }

    /**
     * Years and dates name columns too, but not the first. Other numbers do only where a gap sets
     * the row apart.
     */
    private boolean looksLikeNames() {
      List<String> names = fields.stream().filter(field -> !field.isBlank()).toList();
      return names.size() > 1
          && Cell.of(names.get(0)) == Cell.TEXT
          && (afterGap
              || names.stream().noneMatch(name -> Cell.of(name) == Cell.NUMBER && !isYear(name)));
    }
  }

  /** What a field looks like. */
  enum Cell {
    BLANK,
    NUMBER,
    TIME,
    TEXT;

    static Cell of(String text) {
      if (text.isBlank()) {
        return BLANK;
      }
      if (NumberText.exact(text, false) != null || NumberText.exact(text, true) != null) {
        return NUMBER;
      }
      return NumberText.nonFinite(text) == null
              && (TimeText.parse(text, TimeFormat.YEAR_FIRST) != null
                  || TimeText.parse(text, TimeFormat.DAY_FIRST) != null)
          ? TIME
          : TEXT;
    }

    boolean isValue() {
      return this == NUMBER || this == TIME;
    }
  }

  static boolean isYear(String text) {
    return text.strip().matches("(19|20)\\d\\d");
  }

  /** What most of a column's values below a row are; blank if it has none. */
  Cell below(int row, int column) {
    List<Cell> cells =
        rows.stream()
            .skip(row + 1L)
            .filter(other -> column < other.width())
            .map(other -> other.fields.get(column))
            .filter(text -> !TextParser.isNullMarker(text))
            .map(Cell::of)
            .toList();
    return Stream.of(Cell.NUMBER, Cell.TIME)
        .filter(kind -> 2 * Collections.frequency(cells, kind) >= Math.max(1, cells.size()))
        .findFirst()
        .orElse(cells.isEmpty() ? Cell.BLANK : Cell.TEXT);
  }

  /** How many rows at the top are comments, or Excel's {@code sep=;}. */
  int comments() {
    int count = 0;
    while (count < rows.size() - 1
        && (isComment(rows.get(count)) || rows.get(count).fields.get(0).matches("sep=.?"))) {
      count++;
    }
    return count;
  }

  private boolean isComment(Row row) {
    return row.fields.get(0).startsWith("#") && row.width() != rows.get(rows.size() - 1).width();
  }

  /**
   * The header's place among the rows. A row is passed over only if it has the shape of a title,
   * and names follow it: a header that is merely too short for its rows is an error, not a title.
   */
  public int header() {
    int full = rows.stream().mapToInt(Row::filled).max().orElse(0);
    int candidate = afterDetails(full);
    while (candidate < rows.size() - 1
        && isTitle(rows.get(candidate), rows.get(candidate + 1), full)) {
      candidate++;
    }
    return candidate > 0 && rows.get(candidate).looksLikeNames() && fitting(candidate) >= 0.5
        ? candidate
        : 0;
  }

  /** Passes over narrow rows that a blank row sets apart from a wider table. */
  private int afterDetails(int full) {
    for (int i = 1; i < rows.size() && rows.get(i - 1).filled() < full; i++) {
      if (rows.get(i).afterGap
          && rows.get(i).filled() == full
          && rows.get(0).filled() < full
          && !rows.get(0).fields.get(0).isBlank()) {
        return i;
      }
    }
    return 0;
  }

  private boolean isTitle(Row row, Row next, int full) {
    String first = row.fields.get(0);

    boolean sparse =
        row.filled() == 1 || (row.filled() < row.width() && 2 * row.filled() <= full + 1);
    boolean sentence = row.spaced && !next.spaced && (next.afterGap || next.width() != row.width());
    return isComment(row) || sentence || (full > 1 && sparse && !first.isBlank());
  }

  /** The share of the rows below one that are as wide as it is. */
  public double fitting(int header) {
    List<Row> below = rows.subList(header + 1, rows.size());
    int width = rows.get(header).width();
    long count = below.stream().filter(row -> row.width() == width).count();
    return below.isEmpty() ? 1 : (double) count / below.size();
  }
}
