package dev.tenon.jobs.pipeline;

import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * What the user said about how to read a file. What is null is taken from the file.
 *
 * @param encoding the name of a character set
 * @param nulls texts that stand for null in any column
 * @param types declared types, by column name as the user wrote it
 * @param timeFormat a {@link java.time.format.DateTimeFormatter} pattern, "day-first" or
 *     "month-first"
 * @param zone where zoneless times are, when they meet zoned ones
 */
public record ReadOptions(
    @Nullable FileFormat format,
    @Nullable Character delimiter,
    String encoding,
    List<String> nulls,
    Map<String, LogicalType> types,
    @Nullable String timeFormat,
    @Nullable ZoneId zone)
    implements Serializable {
  public static final ReadOptions DEFAULT =
      new ReadOptions(null, null, "UTF-8", List.of(), Map.of(), null, null);

  public ReadOptions withoutFormat() {
    return new ReadOptions(null, delimiter, encoding, nulls, types, timeFormat, zone);
  }
}
