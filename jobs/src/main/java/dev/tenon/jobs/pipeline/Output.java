package dev.tenon.jobs.pipeline;

import dev.tenon.schemas.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a table is written. */
public sealed interface Output {
  String table();

  /** Where it is defined, as {@code file:line:column}; empty on the command line. */
  String place();

  /**
   * A file, a directory of parts, or standard output.
   *
   * @param path as the user wrote it; "-" is standard output, and a last "/" asks for part files
   * @param base the absolute directory or URI against which a relative path is resolved
   * @param format null to go by the extension
   * @param ordered false if the user waived the fixed row order
   */
  record ToFile(
      String table,
      String place,
      String path,
      String base,
      @Nullable FileFormat format,
      boolean ordered)
      implements Output {}

  /**
   * A table behind a Flink SQL connector.
   *
   * @param columns those to write, and their types there; empty for all as they are
   * @param key empty for the table's own
   */
  record ToConnector(
      String table, String place, ConnectorOptions options, List<Column> columns, List<String> key)
      implements Output {}

  /**
   * A topic.
   *
   * @param avroSchema the text of its {@code .avsc} file, if it names one
   */
  record ToKafka(
      String table, String place, String topic, RecordFormat format, @Nullable String avroSchema)
      implements Output {}
}
