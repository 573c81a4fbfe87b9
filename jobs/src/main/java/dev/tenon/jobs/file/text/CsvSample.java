package dev.tenon.jobs.file.text;

import dev.tenon.schemas.TimeFormat;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.NumberText;
import dev.tenon.schemas.text.TimeText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The first rows of a file as one dialect reads them, and which of them is the header.
 *
 * @param rows those that are not blank
 * @param fault what ended the sample early, if anything did
 */
record CsvSample(CsvDialect dialect, List<CsvSample.Row> rows, @Nullable UserException fault) {
  private static final int ROWS = 60;
  private static final int BYTES = 256 << 10;

  /**
   * One record.
   *
   * @param end the offset at which the next one starts
   * @param afterGap whether a blank row is right above it
   * @param spaced whether a space follows every separator in it
   */
  record Row(List<String> fields, long line, long end, boolean afterGap, boolean spaced) {
    int width() {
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
          && !isNumber(names.get(0))
          && TimeText.parse(names.get(0), TimeFormat.YEAR_FIRST) == null
          && TimeText.parse(names.get(0), TimeFormat.DAY_FIRST) == null
          && (afterGap
              || names.stream()
                  .noneMatch(name -> isNumber(name) && !name.matches("(19|20)\\d\\d")));
    }

    private static boolean isNumber(String text) {
      return NumberText.exact(text, false) != null || NumberText.exact(text, true) != null;
    }
  }

  static CsvSample read(TextFile text, CsvDialect dialect) throws IOException {
    List<Row> rows = new ArrayList<>();
    try (CsvRecords records = new CsvRecords(text.lines(0, TextFile.END), dialect)) {
      try {
        boolean afterGap = false;
        while (rows.size() < ROWS
            && (rows.size() < 3 || records.offset() < BYTES)
            && records.next()) {
          CsvFields fields = records.fields();
          if (!fields.isBlank()) {
            List<String> texts = IntStream.range(0, fields.count()).mapToObj(fields::text).toList();
            boolean spaced =
                texts.size() > 1
                    && IntStream.range(1, texts.size())
                        .allMatch(i -> !fields.isQuoted(i) && texts.get(i).startsWith(" "));
            rows.add(new Row(texts, records.line(), records.offset(), afterGap, spaced));
          }
          afterGap = fields.isBlank();
        }
      } catch (UserException e) {
        return new CsvSample(dialect, rows, e.at(text.label() + ":" + records.line()));
      }
    }
    return new CsvSample(dialect, rows, null);
  }

  /** Whether a character occurs in a field, or may do so past the fault. */
  boolean mayHold(char delimiter) {
    return fault != null
        || rows.stream()
            .flatMap(row -> row.fields.stream())
            .anyMatch(field -> field.indexOf(delimiter) >= 0);
  }

  /**
   * The header's place among the rows. A row is passed over only if it has the shape of a title,
   * and names follow it: a header that is merely too short for its rows is an error, not a title.
   */
  int header() {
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
    boolean comment = first.startsWith("#") && row.width() != rows.get(rows.size() - 1).width();
    boolean sparse =
        row.filled() == 1 || (row.filled() < row.width() && 2 * row.filled() <= full + 1);
    boolean sentence = row.spaced && !next.spaced && (next.afterGap || next.width() != row.width());
    return comment || sentence || (full > 1 && sparse && !first.isBlank());
  }

  /** The share of the rows below one that are as wide as it is. */
  double fitting(int header) {
    List<Row> below = rows.subList(header + 1, rows.size());
    int width = rows.get(header).width();
    long count = below.stream().filter(row -> row.width() == width).count();
    return below.isEmpty() ? 1 : (double) count / below.size();
  }
}
