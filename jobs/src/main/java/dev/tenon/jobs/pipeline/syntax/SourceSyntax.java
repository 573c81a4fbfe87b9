package dev.tenon.jobs.pipeline.syntax;

import dev.tenon.jobs.pipeline.FileTable;
import dev.tenon.jobs.pipeline.IdleTimeouts;
import dev.tenon.jobs.pipeline.KafkaTable;
import dev.tenon.jobs.pipeline.ReadOptions;
import dev.tenon.jobs.pipeline.RecordFormat;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Durations;
import dev.tenon.schemas.syntax.OptionValue;
import dev.tenon.schemas.syntax.Section;
import dev.tenon.schemas.syntax.TimeKeys;
import dev.tenon.schemas.text.NumberText;
import dev.tenon.schemas.text.TimeText;
import dev.tenon.schemas.text.WrittenTime;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Reads the keys of file and Kafka tables. */
final class SourceSyntax {
  private SourceSyntax() {}

  static FileTable file(Section keys, BaseDirectory folder) {
    if (keys.has("format") && keys.has("input-format")) {
      throw keys.refusal("give format or input-format, not both");
    }
    ReadOptions options =
        ReadingSyntax.read(
            keys,
            keys.has("format") ? "format" : "input-format",
            keys.has("columns") ? keys.entries("columns") : List.of(),
            null);
    SourceFilter filter = filter(keys, SourceSyntax::timeOrNumber);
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

  static KafkaTable kafka(Section keys, BaseDirectory folder) {
    RecordFormat format = keys.choice("format", RecordFormat.JSON);
    if (!keys.has("columns") && !keys.has("schema")) {
      throw keys.refusal("a Kafka table needs columns or a schema");
    }
    if (keys.has("start") && keys.has("key") && !keys.text("start").equals("earliest")) {
      throw new UserException("a table with a key is always read whole; start is for logs")
          .at(keys.value("start").place());
    }
    if (!keys.has("time")
        && (keys.has("time-range") || keys.has("lateness") || keys.has("idle-after"))) {
      throw keys.refusal(
          "time-range, lateness and idle-after need the table's time column: add time: COLUMN");
    }
    List<Column> columns =
        TypeSyntax.columns(keys.entries("columns")).entrySet().stream()
            .map(column -> Column.of(column.getKey(), column.getValue()))
            .toList();
    return new KafkaTable(
        keys.required("kafka", SourceSyntax::topic),
        format,
        keys.optional("schema", folder::read).orElse(null),
        columns,
        keys.names("key"),
        keys.textOrNull("time"),
        keys.optional("lateness", Durations::parse).orElse(Duration.ofSeconds(1)),
        keys.optional("idle-after", IdleTimeouts::ofIdleAfter).orElse(null),
        keys.optional("start", text -> text.matches("earliest|latest") ? text : TimeKeys.time(text))
            .orElse(null),
        filter(keys, TimeKeys::time),
        TimeKeys.zone(keys));
  }

  static String topic(String name) {
    if (!name.matches("[\\w.-]{1,249}") || name.matches("\\.\\.?")) {
      throw new UserException(UserException.quote(name) + " cannot name a topic")
          .hint("Kafka allows up to 249 letters, digits, dots, hyphens and underscores");
    }
    return name;
  }

  private static SourceFilter filter(Section keys, UnaryOperator<String> time) {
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
              end(ends.get(0), SourceSyntax::rowNumber).orElse(0L),
              end(ends.get(1), SourceSyntax::rowNumber).orElse(Long.MAX_VALUE));
      if (rows.end() < rows.start()) {
        throw new UserException("this range ends before it starts").at(ends.get(1).place());
      }
    }
    return new SourceFilter(times, rows, keys.optional("as-of", time).orElse(null));
  }

  /** A file's time column may hold numbers. */
  private static String timeOrNumber(String text) {
    return NumberText.exact(text, false) != null ? text : TimeKeys.time(text);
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
