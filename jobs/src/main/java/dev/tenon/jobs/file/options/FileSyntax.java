package dev.tenon.jobs.file.options;

import static dev.tenon.schemas.syntax.OptionKey.names;
import static dev.tenon.schemas.syntax.OptionKey.text;
import static dev.tenon.schemas.syntax.OptionKey.toggle;

import dev.tenon.jobs.connector.BaseDirectory;
import dev.tenon.jobs.connector.SourceKeys;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.schemas.syntax.OptionKey;
import dev.tenon.schemas.syntax.OptionKey.Shape;
import dev.tenon.schemas.syntax.Section;
import dev.tenon.schemas.syntax.TimeKeys;
import dev.tenon.schemas.text.NumberText;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Reads the keys of file tables and outputs. */
public final class FileSyntax {
  static final String NAME = "file";

  /** How an output file is written. */
  public static final List<OptionKey> WRITING =
      List.of(
          text(
              "format",
              ReadingSyntax.FORMATS,
              "The output's format. Default: by extension, or CSV."),
          toggle("unordered", "Write rows in any order, which is faster."));

  private static final List<OptionKey> OWN_KEYS =
      List.of(
          text("file", "PATH", "A file, a directory of parts, a glob, or - for standard input."),
          text("format", ReadingSyntax.FORMATS, "The format. Default: by extension."),
          SourceKeys.COLUMNS,
          SourceKeys.KEY,
          SourceKeys.TIME,
          names("index", "K", "The columns that label rows, as a pandas index does."),
          text("series", "COLUMN", "Make the table this one column and its index."),
          SourceKeys.TIME_RANGE,
          OptionKey.of(
              "row-range",
              Shape.TEXTS,
              "N",
              "The first row to read, from 0, and the first not to."),
          SourceKeys.AS_OF_TIME,
          text(
              "refresh",
              "DURATION",
              "How often a live job looks for a change in a file with a key."));

  public static final List<OptionKey> TABLE =
      Stream.concat(OWN_KEYS.stream(), ReadingSyntax.KEYS.stream()).toList();

  public static final List<OptionKey> OUTPUT =
      Stream.concat(
              Stream.of(
                  text(NAME, "PATH", "A file, a directory ending in /, or - for standard output.")),
              WRITING.stream())
          .toList();

  private FileSyntax() {}

  public static FileTable table(Section keys, BaseDirectory folder) {
    if (keys.has("format") && keys.has("input-format")) {
      throw keys.refusal("give format or input-format, not both");
    }
    ReadOptions options =
        ReadingSyntax.read(
            keys,
            keys.has("format") ? "format" : "input-format",
            keys.has("columns") ? keys.entries("columns") : List.of(),
            null);
    SourceFilter filter = SourceKeys.filter(keys, FileSyntax::timeOrNumber);
    if (!keys.has("time") && (filter.timeRange() != null || filter.asOf() != null)) {
      throw keys.refusal("time-range and as-of need the table's time column: add time: COLUMN");
    }
    Duration refresh = keys.optional("refresh", TimeKeys::positive).orElse(null);
    if (refresh != null && (!keys.has("key") || keys.text("file").equals("-"))) {
      throw keys.refusal(
          "refresh needs a file that can be read again, and a key by which to update its rows");
    }
    return new FileTable(
        keys.text("file"),
        folder.base(),
        options,
        keys.names("key"),
        keys.textOrNull("time"),
        keys.names("index"),
        keys.textOrNull("series"),
        filter,
        refresh);
  }

  /** A file's time column may hold numbers. */
  private static String timeOrNumber(String text) {
    return NumberText.exact(text, false) != null ? text : TimeKeys.time(text);
  }

  public static FileTarget output(
      String table, String place, String path, BaseDirectory folder, Section keys) {
    return new FileTarget(
        table,
        place,
        path,
        folder.base(),
        keys.has("format") ? keys.choice("format", FileFormat.CSV) : null,
        !keys.isOn("unordered"));
  }
}
