package dev.tenon.jobs.file.text;

import dev.tenon.jobs.file.format.Format;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.Punctuation;
import java.io.IOException;
import java.io.Serializable;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the start of a CSV file says about the rest.
 *
 * @param fields how many the header has, nameless ones at its end included
 * @param dataStart the offset of the first row below the header
 * @param linesAbove how many lines of title or blank rows come before the header
 */
record CsvHead(
    CsvDialect dialect,
    List<String> names,
    int fields,
    long dataStart,
    long linesAbove,
    long estimatedRows,
    Punctuation punctuation)
    implements Serializable {
  /** Where two fit equally well, the one that is rarer inside text comes first. */
  static final List<Character> DELIMITERS = List.of('\t', ';', '|', ',');

  /** The sample whose header has several fields, fits its rows and comes earliest is the best. */
  private static final Comparator<CsvSample> BEST_LAST =
      Comparator.<CsvSample, Boolean>comparing(sample -> headerOf(sample).width() > 1)
          .thenComparing(CsvHead::fitsItsRows)
          .thenComparing(sample -> -headerOf(sample).line())
          .thenComparing(sample -> sample.fitting(sample.header()))
          .thenComparing(sample -> headerOf(sample).width())
          .thenComparing(sample -> -DELIMITERS.indexOf(sample.dialect().delimiter()));

  /** Reads the head. {@code usual} is the delimiter that the file's format suggests. */
  static CsvHead read(TextFile text, char usual, Format.Opening opening) throws IOException {
    CsvSample sample = bestSample(text, usual, opening.options().delimiter());
    if (sample.rows().isEmpty()) {
      throw sample.fault() != null
          ? sample.fault()
          : new UserException(text.label() + " is empty: it has no header row");
    }
    CsvSample.Row header = headerOf(sample);
    String place = text.label() + ":" + header.line();
    if (header.fields().stream().anyMatch(name -> name.indexOf(0) >= 0)) {
      throw Lines.notIn(text.encoding()).at(place);
    }
    if (sample.header() > 0 && declaredDelimiter(sample) == null) {
      opening.warnings().accept(place + " is taken as the header, and what is above it as a title");
    }
    CsvSample.Row last = sample.rows().get(sample.rows().size() - 1);
    long rows =
        (sample.rows().size() - sample.header() - 1L)
            * Math.max(0, text.estimatedBytes() - header.end())
            / Math.max(1, last.end() - header.end());
    return new CsvHead(
        sample.dialect(),
        names(sample, place),
        header.width(),
        header.end(),
        header.line() - 1,
        rows,
        punctuation(sample));
  }

  private static Punctuation punctuation(CsvSample sample) {
    Punctuation found = new Punctuation(sample.dialect().delimiter(), false, false);
    for (CsvSample.Row row : sample.rows().subList(sample.header() + 1, sample.rows().size())) {
      for (String value : row.fields()) {
        found = found.with(value);
      }
    }
    return found;
  }

  private static CsvSample bestSample(TextFile text, char usual, @Nullable Character given)
      throws IOException {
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
            && headerOf(other).width() > 1
            && (best.rows().isEmpty() || BEST_LAST.compare(other, best) > 0)) {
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
          && unquoted.fitting(unquoted.header()) == 1
          && headerOf(unquoted).fields().stream().noneMatch(name -> name.startsWith("\""))) {
        return unquoted;
      }
    }
    return !sample.rows().isEmpty() && headerOf(sample).spaced()
        ? CsvSample.read(text, new CsvDialect(delimiter, true, true))
        : sample;
  }

  private static CsvSample.Row headerOf(CsvSample sample) {
    return sample.rows().get(sample.header());
  }

  private static boolean fitsItsRows(CsvSample sample) {
    int header = sample.header();
    if (header + 1 == sample.rows().size()) {
      return sample.fault() == null;
    }
    return sample.fitting(header) >= 0.5
        && sample.rows().get(header + 1).width() == headerOf(sample).width();
  }

  /** Nameless columns are numbered, but for those at the end that spreadsheets leave empty. */
  private static List<String> names(CsvSample sample, String place) {
    List<String> header = headerOf(sample).fields();
    int width = 1;
    for (CsvSample.Row row : sample.rows().subList(sample.header(), sample.rows().size())) {
      for (int i = width; i < Math.min(row.width(), header.size()); i++) {
        width = row.fields().get(i).isBlank() ? width : i + 1;
      }
    }
    Set<String> names = new LinkedHashSet<>();
    for (int i = 0; i < width; i++) {
      String name = Format.columnName(header.get(i), i);
      if (!names.add(name)) {
        throw new UserException("the header has the name " + UserException.quote(name) + " twice")
            .hint("give each column a name of its own")
            .at(place);
      }
    }
    return List.copyOf(names);
  }
}
