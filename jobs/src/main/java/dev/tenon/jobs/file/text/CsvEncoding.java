package dev.tenon.jobs.file.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.ColumnVector;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.values.ValuePrinter;
import dev.tenon.schemas.values.ValueReader;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * Writes separated text. Null is an empty field, the empty string is {@code ""}, and stored text is
 * copied as bytes.
 */
record CsvEncoding(TableSchema table, char delimiter) implements Encoding.Sequential {
  @Override
  public byte[] header() {
    Line line = new Line(delimiter, table.width());
    table.names().forEach(line::add);
    line.end();
    return Arrays.copyOf(line.bytes, line.size);
  }

  @Override
  public Encoding.Writer blocks(OutputStream out) {
    int width = table.width();
    ValueReader[] values = new ValueReader[width];
    boolean[] plainText = new boolean[width];
    for (int i = 0; i < width; i++) {
      Column column = table.column(i);
      values[i] = new ValueReader(table, i);
      plainText[i] =
          column.storedType().is(LogicalTypeFamily.CHARACTER_STRING)
              && !column.is(TextForm.Kind.JSON);
    }
    Line line = new Line(delimiter, table.width());
    RowWriter fields = new RowWriter(table);
    return new Encoding.Writer() {
      @Override
      public void write(Block block) throws IOException {
        addColumns(block.columns());
        out.write(line.bytes, 0, line.size);
        line.size = 0;
      }

      private void addColumns(ColumnBatch batch) {
        ColumnVector[] vectors = batch.vectors().toArray(ColumnVector[]::new);
        for (int row = 0; row < batch.rowCount(); row++) {
          BinaryRowData typed = null;
          for (int i = 0; i < width; i++) {
            long slot = vectors[i].slots()[row];
            if (vectors[i].isNull(row)) {
              line.addNull();
            } else if (!plainText[i]) {
              typed = typed != null ? typed : typedFields(vectors, row);
              addPrinted(typed, i);
            } else if (slot < 0) {
              line.addShort(slot, ColumnVector.lengthOf(slot));
            } else {
              line.add(vectors[i].heap(), (int) (slot >> 32), (int) slot);
            }
          }
          line.end();
        }
      }

      private BinaryRowData typedFields(ColumnVector[] vectors, int row) {
        fields.start();
        for (int i = 0; i < width; i++) {
          if (!plainText[i]) {
            fields.copy(i, vectors[i], row);
          }
        }
        return fields.finish();
      }

      private void addPrinted(BinaryRowData row, int field) {
        line.add(
            ValuePrinter.print(
                requireNonNull(values[field].read(row)), table.column(field).type()));
      }

      @Override
      public void close() throws IOException {
        out.close();
      }
    };
  }

  /**
   * Lines under construction. Each field is followed by a delimiter, and the last becomes the line
   * end.
   */
  private static final class Line {
    private static final long QUOTES = Words.of('"');
    private static final long LETTERS = Words.of('a');
    private static final long NOT_CONTROL = ~Words.of('\u001f');

    private final byte delimiter;
    private final boolean[] needsQuotes = new boolean[256];
    private final long delimiters;
    private final boolean alone;
    private final byte[] word = new byte[Long.BYTES];
    private byte[] bytes = new byte[1 << 10];
    private int size;

    Line(char delimiter, int width) {
      this.delimiter = (byte) delimiter;
      this.delimiters = Words.of(delimiter);
      this.alone = width == 1;
      for (char special : new char[] {delimiter, '"', '\n', '\r'}) {
        needsQuotes[special] = true;
      }
      // A header of one name does not show the delimiter, so any other could be taken for it.
      if (alone) {
        CsvHead.DELIMITERS.forEach(other -> needsQuotes[other] = true);
      }
    }

    void addNull() {
      reserve(1);
      bytes[size++] = delimiter;
    }

    void add(String text) {
      byte[] utf8 = text.getBytes(UTF_8);
      add(utf8, 0, utf8.length);
    }

    /** Up to seven bytes, which lie in a word from its low end. */
    void addShort(long text, int length) {
      long padded = text | (LETTERS << (Byte.SIZE * length));
      if (alone || length == 0 || (byte) text == ' ' || mayNeedQuotes(padded)) {
        Words.put(word, 0, text);
        addBytewise(word, 0, length);
        return;
      }
      reserve(Long.BYTES);
      Words.put(bytes, size, text);
      size += length;
      bytes[size++] = delimiter;
    }

    void add(byte[] source, int offset, int length) {
      boolean plain = !alone && length >= Long.BYTES && source[offset] != ' ';
      for (int at = 0; plain && at < length; at += Long.BYTES) {
        plain = !mayNeedQuotes(Words.at(source, offset + Math.min(at, length - Long.BYTES)));
      }
      if (!plain) {
        addBytewise(source, offset, length);
        return;
      }
      reserve(length + 1);
      System.arraycopy(source, offset, bytes, size, length);
      size += length;
      bytes[size++] = delimiter;
    }

    /** Whether a word has a delimiter, a quote, or a control character such as a line break. */
    private boolean mayNeedQuotes(long text) {
      return (Words.matches(text, delimiters)
              | Words.matches(text, QUOTES)
              | Words.matches(text & NOT_CONTROL, 0))
          != 0;
    }

    private void addBytewise(byte[] source, int offset, int length) {
      reserve(2 * length + 3);
      byte[] target = bytes;
      int at = size;
      // Spaces alone would read as an empty row, and one after each separator as padding.
      boolean quoted = length == 0 || source[offset] == ' ' || source[offset] == '\t';
      for (int i = offset; i < offset + length; i++) {
        quoted |= needsQuotes[source[i] & 0xff];
        target[at++] = source[i];
      }
      size = quoted ? quote(source, offset, length) : at;
      target[size++] = delimiter;
    }

    private int quote(byte[] source, int offset, int length) {
      int at = size;
      bytes[at++] = '"';
      for (int i = offset; i < offset + length; i++) {
        bytes[at++] = source[i];
        if (source[i] == '"') {
          bytes[at++] = '"';
        }
      }
      bytes[at++] = '"';
      return at;
    }

    void end() {
      bytes[size - 1] = '\n';
    }

    private void reserve(int more) {
      if (size + more > bytes.length) {
        bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * bytes.length));
      }
    }
  }
}
