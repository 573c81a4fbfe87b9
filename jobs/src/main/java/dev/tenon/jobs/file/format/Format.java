package dev.tenon.jobs.file.format;

import dev.tenon.jobs.file.options.ReadOptions;
import dev.tenon.schemas.TableSchema;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** One file format, in and out. */
public interface Format {
  /** Reads a file's header or footer. No file stays open. */
  Part open(StoredFile file, Opening opening) throws IOException;

  /** How a table is written. Refuses a table that the format cannot hold. */
  Encoding encoding(TableSchema table);

  /** How it is written to a pipe, whose reader cannot look at the end first. */
  default Encoding streamEncoding(TableSchema table) {
    return encoding(table);
  }

  /** A column's name, or one such as {@code column_3} if the file gives it none. */
  static String columnName(String given, int position) {
    return given.isBlank() ? "column_" + (position + 1) : given;
  }

  /**
   * How a file is to be opened.
   *
   * @param asked whether the command asks for a column of some name
   * @param pieceBytes about how much of the file one piece should cover
   */
  record Opening(
      ReadOptions options,
      TextContainer packing,
      long pieceBytes,
      Predicate<String> asked,
      Consumer<String> warnings) {}
}
