package dev.tenon.jobs.file.text;

import dev.tenon.jobs.file.format.Format;
import dev.tenon.jobs.file.format.TableHead;
import dev.tenon.jobs.file.format.TopRows;
import dev.tenon.jobs.file.options.ReadOptions;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.Punctuation;
import java.io.IOException;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the start of a CSV file says about the rest.
 *
 * @param dataStart the offset of the first row below the header
 * @param multiline whether one of the first values has a line break
 */
record CsvHead(
    CsvDialect dialect,
    TableHead table,
    long dataStart,
    long estimatedRows,
    Punctuation punctuation,
    boolean multiline)
    implements Serializable {
  /** Where two fit equally well, the one that is rarer inside text comes first. */
  static final List<Character> DELIMITERS = List.of('\t', ';', '|', ',');

  /**
   * The sample whose header has several fields, fits its rows and comes earliest is the best. Data
   * in place of a header may be cut at its decimal commas, so there a wider one is no better.
   */
  private static Comparator<CsvSample> bestLast(boolean hasHeader) {
    return Comparator.<CsvSample, Boolean>comparing(sample -> sample.header().width() > 1)
        .thenComparing(CsvHead::fitsItsRows)
        .thenComparing(sample -> -sample.header().line())
        .thenComparing(CsvSample::fitting)
        .thenComparing(sample -> hasHeader ? sample.header().width() : 0)
        .thenComparing(sample -> -DELIMITERS.indexOf(sample.dialect().delimiter()));
  }

  /** Reads the head. {@code usual} is the delimiter that the file's format suggests. */
  static CsvHead read(TextFile text, char usual, Format.Opening opening) throws IOException {
    CsvSample sample = bestSample(text, usual, opening.options());
    if (sample.rows().isEmpty()) {
      throw sample.fault() != null
          ? sample.fault()
          : new UserException(text.label() + " is empty: it has no header row");
    }
    if (sample.header().fields().stream().anyMatch(name -> name.indexOf(0) >= 0)) {
      throw Lines.notIn(text.encoding()).at(text.label() + ":" + sample.header().line());
    }
    TableHead table = TableHead.of(sample.top(), opening, line -> text.label() + ":" + line);
    List<TopRows.Row> data = sample.rows().subList(table.rowsAbove(), sample.rows().size());
    long start = table.rowsAbove() == 0 ? 0 : sample.rows().get(table.rowsAbove() - 1).end();
    long sampled = sample.rows().get(sample.rows().size() - 1).end() - start;
    long rows = data.size() * Math.max(0, text.estimatedBytes() - start) / Math.max(1, sampled);
    return new CsvHead(
        sample.dialect(),
        table,
        start,
        rows,
        punctuation(sample.dialect(), data),
        data.stream()
            .flatMap(row -> row.fields().stream())
            .anyMatch(field -> field.lines().count() > 1));
  }

  private static Punctuation punctuation(CsvDialect dialect, List<TopRows.Row> data) {
    Punctuation found = new Punctuation(dialect.delimiter(), false, false);
    for (TopRows.Row row : data) {
      for (String value : row.fields()) {
        found = found.with(value);
      }
    }
    return found;
  }

  private static CsvSample bestSample(TextFile text, char usual, ReadOptions options)
      throws IOException {
    Character given = options.delimiter();
    if (given != null) {
      return sample(text, given);
    }
    CsvSample first = sample(text, usual);
    Character declared = declaredDelimiter(first);
    if (declared != null) {
      return sample(text, declared);
    }
    CsvSample best = first;
    for (char delimiter : DELIMITERS) {
      if (delimiter != usual && first.mayHold(delimiter)) {
        CsvSample other = sample(text, delimiter);
        if (!other.rows().isEmpty()
            && other.header().width() > 1
            && (best.rows().isEmpty()
                || bestLast(!Objects.equals(options.header().rows(), 0)).compare(other, best)
                    > 0)) {
          best = other;
        }
      }
    }
    return best;
  }

  /** The delimiter that a first line such as {@code sep=;} names, as it does for Excel. */
  private static @Nullable Character declaredDelimiter(CsvSample sample) {
    if (sample.rows().size() < 2) {
      return null;
    }
    String line =
        String.join(String.valueOf(sample.dialect().delimiter()), sample.rows().get(0).fields());
    return line.length() == 5 && line.startsWith("sep=") ? line.charAt(4) : null;
  }

  private static CsvSample sample(TextFile text, char delimiter) throws IOException {
    if (delimiter > 127 || "\"\r\n".indexOf(delimiter) >= 0) {
      throw new UserException(
          "the delimiter must be an ASCII character other than a quote or a line break");
    }
    CsvSample sample = CsvSample.read(text, new CsvDialect(delimiter, false, true));
    if (sample.fault() != null && delimiter == '\t') {
      CsvSample unquoted = CsvSample.read(text, new CsvDialect(delimiter, false, false));
      if (unquoted.fault() == null
          && !unquoted.rows().isEmpty()
          && unquoted.fitting() == 1
          && unquoted.header().fields().stream().noneMatch(name -> name.startsWith("\""))) {
        return unquoted;
      }
    }
    return !sample.rows().isEmpty() && sample.header().spaced()
        ? CsvSample.read(text, new CsvDialect(delimiter, true, true))
        : sample;
  }

  private static boolean fitsItsRows(CsvSample sample) {
    int header = sample.top().header();
    if (header + 1 == sample.rows().size()) {
      return sample.fault() == null;
    }
    return sample.fitting() >= 0.5
        && sample.rows().get(header + 1).width() == sample.header().width();
  }
}
