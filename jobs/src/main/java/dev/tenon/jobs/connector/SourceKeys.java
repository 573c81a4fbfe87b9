package dev.tenon.jobs.connector;

import static dev.tenon.schemas.syntax.OptionKey.names;
import static dev.tenon.schemas.syntax.OptionKey.text;

import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.syntax.OptionKey;
import dev.tenon.schemas.syntax.OptionKey.Shape;
import dev.tenon.schemas.syntax.OptionValue;
import dev.tenon.schemas.syntax.Section;
import dev.tenon.schemas.text.NumberText;
import dev.tenon.schemas.text.TimeText;
import dev.tenon.schemas.text.WrittenTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The keys that mean the same to several connectors, and how they are read. */
public final class SourceKeys {
  public static final OptionKey KEY = names("key", "K", "The columns that identify a row.");
  public static final OptionKey TIME =
      text("time", "COLUMN", "The column that holds a row's time.");
  public static final OptionKey COLUMNS =
      OptionKey.of("columns", Shape.PAIRS, "COL=TYPE", "Flink SQL types, by column.");
  public static final OptionKey TIME_RANGE =
      OptionKey.of(
          "time-range", Shape.TEXTS, "TIME", "The first and last time to read, both included.");
  public static final OptionKey AS_OF_TIME =
      text("as-of", "TIME", "Read the table as it stood at this time.");

  private SourceKeys() {}

  public static List<Column> columns(Section keys) {
    return TypeSyntax.columns(keys.entries("columns")).entrySet().stream()
        .map(column -> Column.of(column.getKey(), column.getValue()))
        .toList();
  }

  /** Dotted names, which may also be written as nested mappings. */
  public static Map<String, String> flattened(List<OptionValue.Entry> entries) {
    Map<String, String> flat = new LinkedHashMap<>();
    flatten("", entries, flat);
    return flat;
  }

  private static void flatten(
      String prefix, List<OptionValue.Entry> entries, Map<String, String> flat) {
    for (OptionValue.Entry entry : entries) {
      if (entry.value() instanceof OptionValue.Entries nested) {
        flatten(prefix + entry.key() + ".", nested.mapping(), flat);
      } else {
        List<String> parts =
            entry.value().list().stream()
                .map(item -> Objects.toString(item.scalar().text(), ""))
                .toList();
        flat.put(prefix + entry.key(), String.join(",", parts));
      }
    }
  }

  public static SourceFilter filter(Section keys, UnaryOperator<String> time) {
    SourceFilter.TimeRange times = null;
    if (keys.has("time-range")) {
      List<OptionValue.Scalar> ends = ends(keys, "time-range");
      times =
          new SourceFilter.TimeRange(
              end(ends.get(0), time).orElse(null), end(ends.get(1), time).orElse(null));
      if (times.first() != null && times.last() != null && isAfter(times.first(), times.last())) {
        throw new UserException("this range ends before it starts").at(ends.get(1).place());
      }
    }
    SourceFilter.RowRange rows = null;
    if (keys.has("row-range")) {
      List<OptionValue.Scalar> ends = ends(keys, "row-range");
      rows =
          new SourceFilter.RowRange(
              end(ends.get(0), SourceKeys::rowNumber).orElse(0L),
              end(ends.get(1), SourceKeys::rowNumber).orElse(Long.MAX_VALUE));
      if (rows.end() < rows.start()) {
        throw new UserException("this range ends before it starts").at(ends.get(1).place());
      }
    }
    return new SourceFilter(times, rows, keys.optional("as-of", time).orElse(null));
  }

  private static boolean isAfter(String first, String last) {
    if (NumberText.exact(first, false) != null || NumberText.exact(last, false) != null) {
      return false;
    }
    WrittenTime a = TimeText.literal(first);
    WrittenTime b = TimeText.literal(last);
    return a.shape() == b.shape() && a.timestamp().compareTo(b.timestamp()) > 0;
  }

  private static List<OptionValue.Scalar> ends(Section keys, String key) {
    if (keys.items(key).size() != 2) {
      throw new UserException(key + " is a list of two: [first, last]")
          .hint("null leaves an end open")
          .at(keys.value(key).place());
    }
    return keys.items(key);
  }

  private static <T> Optional<T> end(OptionValue.Scalar end, Function<String, T> reader) {
    return end.text() == null ? Optional.empty() : Optional.of(end.as(reader));
  }

  private static long rowNumber(String text) {
    if (!text.matches("\\d{1,18}")) {
      throw new UserException(UserException.quote(text) + " is not a row number")
          .hint("rows count from 0");
    }
    return Long.parseLong(text);
  }
}
