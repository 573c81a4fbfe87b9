package dev.tenon.jobs.file.options;

import dev.tenon.schemas.UserException;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * What the user said about how to read a file. What is null is taken from the file.
 *
 * @param encoding the name of a character set, for a file without a byte-order mark
 * @param nulls texts that stand for null in any column
 * @param types declared types, by column name as the user wrote it
 * @param timeFormat as in {@link dev.tenon.schemas.text.TextHints}
 * @param zone where zoneless times are, when they meet zoned ones
 * @param sheet the name of a workbook's sheet
 * @param renames new names of columns, by their old ones
 * @param side set if the file is one of a command's two
 */
public record ReadOptions(
    @Nullable FileFormat format,
    @Nullable Character delimiter,
    String encoding,
    List<String> nulls,
    Map<String, LogicalType> types,
    @Nullable String timeFormat,
    @Nullable ZoneId zone,
    Header header,
    @Nullable String sheet,
    Map<String, String> renames,
    @Nullable Side side)
    implements Serializable {
  public static final ReadOptions DEFAULT =
      new ReadOptions(
          null,
          null,
          "UTF-8",
          List.of(),
          Map.of(),
          null,
          null,
          new Header(null, List.of()),
          null,
          Map.of(),
          null);

  private static final Pattern FLAG =
      Pattern.compile(
          "(?<![\\w\"-])--(?=(input-format|delimiter|encoding|null|type|time-format|timezone|header|no-header|names|sheet|rename)\\b)");

  /**
   * The rows that name the columns.
   *
   * @param rows how many there are, of which the first has the names; null if the user did not say
   * @param names in place of the file's own, unless empty
   */
  public record Header(@Nullable Integer rows, List<String> names) implements Serializable {}

  /**
   * One of a command's two inputs.
   *
   * @param prefix what the names of its own flags start with, as in "left-"
   * @param hasOwnZone whether the zone is for it alone, so that its compared times are instants
   */
  public record Side(String prefix, boolean hasOwnZone) implements Serializable {}

  public ReadOptions withoutFormat() {
    return new ReadOptions(
        null, delimiter, encoding, nulls, types, timeFormat, zone, header, sheet, renames, side);
  }

  public ReadOptions withTypes(Map<String, LogicalType> newTypes, @Nullable ZoneId newZone) {
    return new ReadOptions(
        format,
        delimiter,
        encoding,
        nulls,
        newTypes,
        timeFormat,
        newZone,
        header,
        sheet,
        renames,
        side);
  }

  /**
   * Advice about this file, with each reading flag in the form that leaves the other file alone.
   */
  public String advise(String advice) {
    List<String> flags =
        FLAG.matcher(advice).results().map(flag -> "--" + flag.group(1)).distinct().toList();
    if (side == null || flags.isEmpty() || advice.contains("--" + side.prefix)) {
      return advice;
    }
    return "%s (for both inputs: %s)"
        .formatted(FLAG.matcher(advice).replaceAll("--" + side.prefix), String.join(", ", flags));
  }

  public UserException advise(UserException refusal) {
    return refusal.advising(this::advise);
  }
}
