package dev.tenon.jobs.file.text;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Walks the records of separated text. A line without a quote is cut where it lies. */
final class CsvRecords implements Closeable {
  private static final long QUOTES = Words.of('"');

  private final Lines lines;
  private final CsvDialect dialect;
  private final long delimiters;
  private final CsvFields fields = new CsvFields();
  private @Nullable QuotedRecords quoted;
  private long line;

  CsvRecords(Lines lines, CsvDialect dialect) {
    this.lines = lines;
    this.dialect = dialect;
    this.delimiters = Words.of(dialect.delimiter());
  }

  boolean next() throws IOException {
    line = lines.number() + 1;
    if (!lines.next()) {
      return false;
    }
    if (!cutAtDelimiters()) {
      if (quoted == null) {
        quoted = new QuotedRecords(lines, dialect, fields);
      }
      quoted.read();
    }
    if (dialect.spaced()) {
      fields.dropLeadingSpaces();
    }
    return true;
  }

  /** Returns false if the line has a quote, which may hide a delimiter or a line break. */
  private boolean cutAtDelimiters() {
    byte[] bytes = lines.bytes();
    int start = lines.start();
    int end = lines.end();
    fields.clear();
    fields.lieIn(bytes);
    for (int at = start; at < end; at += Long.BYTES) {
      long word = Words.at(bytes, at);
      long inLine = end - at >= Long.BYTES ? -1 : (1L << (Byte.SIZE * (end - at))) - 1;
      if ((Words.matches(word, QUOTES) & inLine) != 0 && dialect.quoting()) {
        return false;
      }
      for (long found = Words.matches(word, delimiters) & inLine; found != 0; found &= found - 1) {
        int delimiter = at + Words.first(found);
        fields.add(start, delimiter, false);
        start = delimiter + 1;
      }
    }
    fields.add(start, end, false);
    return true;
  }

  boolean hasLineBreak() {
    return lines.hasLineBreak();
  }

  CsvFields fields() {
    return fields;
  }

  /** The line on which the record starts. */
  long line() {
    return line;
  }

  /** Where the next record starts. */
  long offset() {
    return lines.offset();
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }
}
