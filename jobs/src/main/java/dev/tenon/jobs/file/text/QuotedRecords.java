package dev.tenon.jobs.file.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.RecordType;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;

/**
 * Has FastCSV read the records that hold quotes. It is given one line at a time, and asks for
 * another only while a quote is open. Each byte goes in as one character, so nothing is decoded.
 */
final class QuotedRecords {
  private final Lines lines;
  private final CsvDialect dialect;
  private final CsvFields fields;
  private final Iterator<CsvFields> records;
  private byte[] unquoted = new byte[256];

  /**
   * The line breaks inside the record's quotes. FastCSV is given LF for each, since it misses the
   * end of a record after a quoted CR.
   */
  private final Deque<String> breaks = new ArrayDeque<>();

  private int size;
  private int given;
  private int recordBytes;
  private boolean inQuotes;

  QuotedRecords(Lines lines, CsvDialect dialect, CsvFields fields) {
    this.lines = lines;
    this.dialect = dialect;
    this.fields = fields;
    this.records =
        CsvReader.builder()
            .fieldSeparator(dialect.delimiter())
            .skipEmptyLines(false)
            .allowExtraFields(true)
            .allowMissingFields(true)
            .maxBufferSize(4 * Limits.ROW_BYTES)
            .build(new Collector(), new Feed())
            .iterator();
  }

  /** Reads the record that starts on the current line. */
  void read() throws IOException {
    given = lines.start();
    recordBytes = lines.end() - lines.start();
    inQuotes = false;
    try {
      records.next();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (CsvParseException e) {
      throw e.getCause() instanceof UserException refusal
          ? refusal
          : new UserException("a field goes on after its closing quote", e)
              .hint("inside quotes, a quote is written twice, as in \"a \"\"b\"\" c\"");
    }
  }

  private final class Feed extends Reader {
    @Override
    public int read(char[] target, int offset, int length) throws IOException {
      if (given > lines.end()) {
        nextLine();
      }
      int end = lines.end();
      byte[] bytes = lines.bytes();
      int count = Math.min(length, end - given);
      for (int i = 0; i < count; i++) {
        target[offset + i] = (char) (bytes[given + i] & 0xff);
      }
      int kept = dialect.spaced() ? dropSpacesBeforeQuotes(target, offset, count) : count;
      given += count;
      if (given == end && kept < length) {
        target[offset + kept++] = '\n';
        given++;
      }
      return kept;
    }

    private void nextLine() throws IOException {
      breaks.add(lines.lineBreak());
      if (!lines.next()) {
        throw new UserException("a quote opens in this row and is never closed");
      }
      given = lines.start();
      recordBytes += 1 + lines.end() - lines.start();
      if (recordBytes > Limits.ROW_BYTES) {
        throw Limits.rowTooLong().hint("is a closing quote missing?");
      }
    }

    private int dropSpacesBeforeQuotes(char[] target, int offset, int count) {
      byte[] bytes = lines.bytes();
      int kept = 0;
      for (int at = given; at < given + count; at++) {
        inQuotes ^= bytes[at] == '"';
        boolean padding =
            !inQuotes
                && bytes[at] == ' '
                && bytes[at + 1] == '"'
                && at > lines.start()
                && bytes[at - 1] == dialect.delimiter();
        if (!padding) {
          target[offset + kept++] = (char) (bytes[at] & 0xff);
        }
      }
      return kept;
    }

    @Override
    public void close() {}
  }

  private final class Collector extends CsvCallbackHandler<CsvFields> {
    @Override
    protected void beginRecord(long line) {
      fields.clear();
      size = 0;
    }

    @Override
    protected void addField(char[] text, int offset, int length, boolean quoted) {
      if (size + 2 * length > unquoted.length) {
        unquoted = Arrays.copyOf(unquoted, 2 * (size + length));
      }
      int end = size;
      for (int i = offset; i < offset + length; i++) {
        if (text[i] != '\n') {
          unquoted[end++] = (byte) text[i];
        } else {
          for (byte part : breaks.remove().getBytes(UTF_8)) {
            unquoted[end++] = part;
          }
        }
      }
      fields.add(size, end, quoted);
      size = end;
    }

    @Override
    protected CsvFields buildRecord() {
      fields.lieIn(unquoted);
      return fields;
    }

    @Override
    protected RecordType getRecordType() {
      return RecordType.DATA;
    }

    @Override
    protected int getFieldCount() {
      return fields.count();
    }

    @Override
    protected void setComment(char[] text, int offset, int length) {}

    @Override
    protected void setEmpty() {}
  }
}
