package dev.tenon.jobs.file.options;

import static dev.tenon.schemas.syntax.OptionKey.text;
import static dev.tenon.schemas.syntax.OptionKey.toggle;

import dev.tenon.jobs.connector.TypeSyntax;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.syntax.OptionKey;
import dev.tenon.schemas.syntax.OptionValue;
import dev.tenon.schemas.syntax.Section;
import dev.tenon.schemas.syntax.TimeKeys;
import dev.tenon.schemas.text.Punctuation;
import dev.tenon.schemas.text.TextHints;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** Reads the keys that say how to read a file, and their forms for one side of a command. */
public final class ReadingSyntax {
  static final String FORMATS = "csv|tsv|jsonl|parquet|avro|arrow|xlsx";

  public static final List<OptionKey> KEYS =
      List.of(
          text("input-format", FORMATS, "The input's format. Default: by extension."),
          text("delimiter", "CHAR", "The field separator. Default: found from the file."),
          text(
              "encoding",
              "NAME",
              "The character set of text without a byte-order mark. Default: UTF-8."),
          text("sheet", "NAME", "The sheet of a workbook. Default: the first."),
          toggle("header", "The first row names the columns, even if it looks like data."),
          text(
              "header-rows", "N", "The header has so many rows, of which the first has the names."),
          toggle("no-header", "The first row is data. The columns are column_1 and so on."),
          OptionKey.names("names", "COL", "The names of the columns, in a file without a header."),
          OptionKey.of(
              "rename",
              OptionKey.Shape.PAIRS,
              "OLD=NEW",
              "A new name for a column, in each input that has it."),
          OptionKey.of("null", OptionKey.Shape.TEXTS, "TEXT", "A text that stands for null."),
          OptionKey.of(
              "type",
              OptionKey.Shape.PAIRS,
              "COL=TYPE",
              "A column's Flink SQL type. Default: the one that fits all values."),
          text(
              "time-format",
              "FORMAT",
              "day-first, month-first, a pattern such as dd/MM/yyyy, or for numbers epoch, epoch-s, epoch-ms, epoch-us or epoch-ns."),
          TimeKeys.TIMEZONE);

  private static final List<String> SIDES = List.of("left-", "right-");
  private static final List<String> OF_HEADER =
      List.of("header", "no-header", "header-rows", "names");
  private static final int MOST_HEADER_ROWS = 20;

  private ReadingSyntax() {}

  /** Such as {@code left-encoding}. */
  public static List<OptionKey> forSides() {
    return SIDES.stream()
        .flatMap(
            side ->
                KEYS.stream()
                    .map(
                        key ->
                            new OptionKey(
                                side + key.name(),
                                key.shape(),
                                key.value(),
                                key.help(),
                                key.children())))
        .toList();
  }

  /**
   * For a command's left (0) or right (1) inputs. Its own flags win, and add to those that repeat.
   */
  public static ReadOptions ofSide(Section keys, int index) {
    String side = SIDES.get(index);
    return read(
        keys, "input-format", List.of(), new ReadOptions.Side(side, keys.has(side + "timezone")));
  }

  public static ReadOptions read(
      Section keys,
      String formatKey,
      List<OptionValue.Entry> columns,
      ReadOptions.@Nullable Side side) {
    String prefix = side == null ? "" : side.prefix();
    UnaryOperator<String> own = key -> keys.has(prefix + key) ? prefix + key : key;
    Map<String, LogicalType> types = TypeSyntax.columns(columns);
    Map<String, String> renames = new LinkedHashMap<>();
    List<String> nulls = new ArrayList<>();
    for (String each : side == null ? List.of("") : List.of("", prefix)) {
      types.putAll(TypeSyntax.columns(keys.entries(each + "type")));
      keys.entries(each + "rename")
          .forEach(
              entry -> renames.put(entry.key(), entry.value().scalar().as(ReadingSyntax::name)));
      keys.items(each + "null").forEach(item -> nulls.add(Objects.toString(item.text(), "null")));
    }
    return new ReadOptions(
        keys.has(own.apply(formatKey)) ? keys.choice(own.apply(formatKey), FileFormat.CSV) : null,
        keys.optional(own.apply("delimiter"), ReadingSyntax::delimiter).orElse(null),
        keys.optional(own.apply("encoding"), ReadingSyntax::encoding).orElse("UTF-8"),
        List.copyOf(nulls),
        types,
        keys.optional(
                own.apply("time-format"), text -> new TextHints(text, null, Punctuation.UNKNOWN))
            .map(TextHints::timeFormat)
            .orElse(null),
        keys.optional(own.apply("timezone"), TimeKeys::zoneNamed).orElse(null),
        header(keys, OF_HEADER.stream().anyMatch(key -> keys.has(prefix + key)) ? prefix : ""),
        keys.textOrNull(own.apply("sheet")),
        renames,
        side);
  }

  private static ReadOptions.Header header(Section keys, String prefix) {
    List<String> names = keys.names(prefix + "names");
    Integer rows =
        keys.optional(prefix + "header-rows", ReadingSyntax::headerRows)
            .orElse(keys.isOn(prefix + "header") ? 1 : null);
    boolean none =
        keys.isOn(prefix + "no-header")
            || (keys.has(prefix + "header") && !keys.isOn(prefix + "header"));
    if (none && rows != null) {
      throw keys.refusal(
          "give %s or %s, not both"
              .formatted(
                  keys.spell(
                      prefix + (keys.has(prefix + "header-rows") ? "header-rows" : "header")),
                  keys.spell(prefix + "no-header")));
    }
    return new ReadOptions.Header(
        rows == null && (none || !names.isEmpty()) ? (Integer) 0 : rows, names);
  }

  private static int headerRows(String text) {
    int rows = text.matches("\\d\\d?") ? Integer.parseInt(text) : 0;
    if (rows < 1 || rows > MOST_HEADER_ROWS) {
      throw new UserException(
          "a header has 1 to %d rows, not %s"
              .formatted(MOST_HEADER_ROWS, UserException.quote(text)));
    }
    return rows;
  }

  private static String name(String text) {
    if (text.isBlank()) {
      throw new UserException("a column's new name is empty");
    }
    return text;
  }

  private static char delimiter(String text) {
    if (text.equals("\\t") || text.equalsIgnoreCase("tab")) {
      return '\t';
    }
    if (text.length() != 1 || "\"\r\n".contains(text)) {
      throw new UserException(
          "a delimiter is one character, or tab, not " + UserException.quote(text));
    }
    return text.charAt(0);
  }

  private static String encoding(String name) {
    try {
      return Charset.forName(
              name.replaceFirst("(?i)^latin-1$", "latin1").replaceFirst("(?i)-sig$", ""))
          .name();
    } catch (IllegalArgumentException e) {
      throw new UserException("there is no encoding " + UserException.quote(name), e)
          .hint("common ones are UTF-8, UTF-16, windows-1252 and ISO-8859-1");
    }
  }
}
