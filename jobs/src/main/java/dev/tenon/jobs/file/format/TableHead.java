package dev.tenon.jobs.file.format;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.jobs.file.options.ReadOptions;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.NumberText;
import dev.tenon.schemas.text.TextParser;
import java.io.Serializable;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The names of the columns in text or a sheet, and where its data starts.
 *
 * @param fields how many a row may have, nameless ones at its end included
 * @param rowsAbove how many of the {@link TopRows} are not data
 * @param linesAbove how many lines of title or blank rows come before the table
 */
public record TableHead(List<String> names, int fields, int rowsAbove, long linesAbove)
    implements Serializable {
  private static final int MOST_ROWS_OF_UNITS = 3;

  /**
   * Refuses a first row that is data, unless the options say that there is no header.
   *
   * @param top at least one row
   * @param place names a line
   */
  public static TableHead of(TopRows top, Format.Opening opening, LongFunction<String> place) {
    ReadOptions.Header given = opening.options().header();
    if (Objects.equals(given.rows(), 0)) {
      return withoutHeader(top, given.names(), place);
    }
    int at = top.header();
    TopRows.Row header = top.rows().get(at);
    if (given.rows() == null) {
      refuseData(top, at, opening.asked(), place);
      warnOfUnits(top, at, opening, place);
    }
    if (at > 0 && !top.rows().get(at - 1).fields().get(0).matches("sep=.?")) {
      opening
          .warnings()
          .accept(
              place.apply(header.line())
                  + " is taken as the header, and what is above it as a title");
    }
    int width = filledWidth(top, at, header.width());
    try {
      return new TableHead(
          given.names().isEmpty()
              ? names(header.fields().subList(0, width))
              : fitted(given.names(), width, header.width()),
          header.width(),
          Math.min(top.rows().size(), at + requireNonNullElse(given.rows(), 1)),
          header.line() - 1);
    } catch (UserException e) {
      throw e.at(place.apply(header.line()));
    }
  }

  /** The refusal of a value in a column that the header left out. */
  public static UserException nameless(int field, String value) {
    return new UserException(
        "field %d holds %s, and the header has no name for it"
            .formatted(field + 1, UserException.quote(value)));
  }

  private static TableHead withoutHeader(
      TopRows top, List<String> names, LongFunction<String> place) {
    int at = top.comments();
    TopRows.Row first = top.rows().get(at);
    int fields = top.rows().stream().skip(at).mapToInt(TopRows.Row::width).max().orElseThrow();
    int width = filledWidth(top, at, fields);
    if (names.isEmpty()) {
      return new TableHead(names(Collections.nCopies(fields, "")), fields, at, first.line() - 1);
    }
    // Vendors add a header to some of a folder's files.
    boolean named =
        first.width() >= names.size()
            && IntStream.range(0, names.size())
                .allMatch(i -> TableSchema.alike(names.get(i), first.fields().get(i)));
    try {
      return new TableHead(
          fitted(names, width, fields), fields, named ? at + 1 : at, first.line() - 1);
    } catch (UserException e) {
      throw e.at(place.apply(first.line()));
    }
  }

  /** Leaves out the columns at the end that spreadsheets leave empty. */
  private static int filledWidth(TopRows top, int from, int fields) {
    int width = 1;
    for (TopRows.Row row : top.rows().subList(from, top.rows().size())) {
      for (int i = width; i < Math.min(row.width(), fields); i++) {
        width = row.fields().get(i).isBlank() ? width : i + 1;
      }
    }
    return width;
  }

  private static List<String> fitted(List<String> given, int least, int most) {
    if (given.size() < least || given.size() > most) {
      throw new UserException(
              "the rows have %d fields, but %d names are given"
                  .formatted(given.size() < least ? least : most, given.size()))
          .hint("give --names one for each field");
    }
    return names(given);
  }

  /** Nameless columns are numbered. */
  private static List<String> names(List<String> header) {
    Set<String> names = new LinkedHashSet<>();
    for (String given : header) {
      String name = Format.columnName(given, names.size());
      if (!names.add(name)) {
        throw new UserException("the header has the name " + UserException.quote(name) + " twice")
            .hint("give each column a name of its own, in the file or with --header --names a,b,c");
      }
    }
    return List.copyOf(names);
  }

  /** Years and dates beside a text are names, as in {@code country,2021,2022}. */
  private static void refuseData(
      TopRows top, int at, Predicate<String> asked, LongFunction<String> place) {
    List<String> row = top.rows().get(at).fields();
    boolean hasText =
        row.get(0).isBlank()
            || row.stream()
                .anyMatch(
                    text ->
                        TopRows.Cell.of(text) == TopRows.Cell.TEXT
                            && !TextParser.isNullMarker(text));
    for (int i = 0; i < row.size(); i++) {
      TopRows.Cell cell = TopRows.Cell.of(row.get(i));
      if (!cell.isValue()) {
        continue;
      }
      TopRows.Cell below = top.below(at, i);
      boolean alone = at == top.rows().size() - 1;
      boolean name =
          hasText && (TopRows.isYear(row.get(i)) || (alone && cell == TopRows.Cell.TIME));
      if ((below == cell || alone) && !name) {
        if (row.stream().anyMatch(asked)) {
          return;
        }
        throw new UserException(
                "this row seems to be data and not a header, since it holds "
                    + UserException.quote(row.get(i)))
            .hint(
                "name the columns with --names a,b,c or number them with --no-header;"
                    + " if it is a header, say so with --header")
            .at(place.apply(top.rows().get(at).line()));
      }
    }
  }

  /** Such a row has no number or time, and has text above a column of them. */
  private static void warnOfUnits(
      TopRows top, int at, Format.Opening opening, LongFunction<String> place) {
    int last = at;
    while (last + 1 < top.rows().size()
        && last - at < MOST_ROWS_OF_UNITS
        && top.rows().get(last + 1).fields().stream()
            .noneMatch(text -> TopRows.Cell.of(text).isValue())) {
      last++;
    }
    while (last > at && !labelsValues(top, last)) {
      last--;
    }
    if (last > at) {
      TopRows.Row row = top.rows().get(at + 1);
      opening
          .warnings()
          .accept(
              "%s seems to belong to the header, as units or tickers do, but is read as data: %s\n  skip it with --header-rows %d"
                  .formatted(
                      place.apply(row.line()),
                      UserException.quote(String.join(",", row.fields())),
                      last - at + 1));
    }
  }

  private static boolean labelsValues(TopRows top, int row) {
    List<String> fields = top.rows().get(row).fields();
    return IntStream.range(0, fields.size())
        .anyMatch(
            i ->
                !TextParser.isNullMarker(fields.get(i))
                    && NumberText.nonFinite(fields.get(i)) == null
                    && top.below(row, i).isValue());
  }
}
