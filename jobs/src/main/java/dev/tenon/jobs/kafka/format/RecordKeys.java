package dev.tenon.jobs.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.json.JsonRowReader;
import dev.tenon.schemas.values.ValuePrinter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a changing table's record keys: the format's own object or record, or for one column its
 * bare text. Where bytes could be either, a record with a value settles it, and a delete is read as
 * the last such record was.
 */
final class RecordKeys {
  private final RecordReader format;
  private final JsonRowReader text;
  private final List<Column> columns;
  private final int[] positions;
  private KeyForm form = KeyForm.UNKNOWN;

  RecordKeys(RecordReader format, TableSchema table, @Nullable ZoneId zone) {
    this.format = format;
    this.columns = columns(table);
    this.positions = table.keyPositions();
    this.text = new JsonRowReader(columns, zone);
  }

  KeyForm form() {
    return form;
  }

  void expect(KeyForm known) {
    form = known;
  }

  /** Whether a delete's key could be read in two ways, with nothing to settle which. */
  boolean isUnsettled(byte @Nullable [] key) {
    return form == KeyForm.UNKNOWN
        && key != null
        && positions.length == 1
        && !isStructured(key)
        && format.keysResembleText();
  }

  static List<Column> columns(TableSchema table) {
    return Arrays.stream(table.keyPositions()).mapToObj(table::column).toList();
  }

  /**
   * Sets the row's key columns that are null, and refuses a row whose others differ from the key.
   */
  void complete(byte @Nullable [] key, @Nullable Object[] row) throws IOException {
    if (key == null) {
      throw new UserException("the record has no key, and the table is keyed by " + names());
    }
    try {
      if (positions.length > 1 || isStructured(key)) {
        fill(format.key(key), row);
      } else if (format.keysResembleText()) {
        fillFromEither(key, row);
      } else {
        fill(bare(key), row);
      }
    } catch (UserException e) {
      throw new UserException("bad key: " + e.getMessage(), e);
    }
  }

  /** Likewise for a record with a value, which settles the form. */
  void completePut(byte @Nullable [] key, @Nullable Object[] row) throws IOException {
    complete(key, row);
    form = form == KeyForm.UNKNOWN ? KeyForm.STRUCTURED : form;
  }

  private void fillFromEither(byte[] key, @Nullable Object[] row) throws IOException {
    boolean textFirst = form == KeyForm.TEXT;
    try {
      fill(textFirst ? bare(key) : format.key(key), row);
    } catch (UserException e) {
      fill(textFirst ? format.key(key) : bare(key), row);
      form = textFirst ? KeyForm.STRUCTURED : KeyForm.TEXT;
    }
  }

  /** Likewise, from values that have been read. */
  void fill(@Nullable Object[] key, @Nullable Object[] row) {
    boolean any = false;
    for (int i = 0; i < key.length; i++) {
      Object inRow = row[positions[i]];
      any |= key[i] != null;
      if (inRow != null && !same(key[i], inRow, columns.get(i).type())) {
        throw new UserException(
            "%s is %s in the key, but %s in the value"
                .formatted(columns.get(i).name(), show(key[i], i), show(inRow, i)));
      }
    }
    if (!any) {
      throw new UserException("it has no value for " + names());
    }
    for (int i = 0; i < key.length; i++) {
      row[positions[i]] = canonical(key[i]);
    }
  }

  /** The key columns of a row. */
  @Nullable Object[] of(@Nullable Object[] row) {
    @Nullable Object[] key = new Object[positions.length];
    Arrays.setAll(key, i -> canonical(row[positions[i]]));
    return key;
  }

  private @Nullable Object[] bare(byte[] key) {
    try {
      return new Object[] {
        text.readBare(0, UTF_8.newDecoder().decode(ByteBuffer.wrap(key)).toString())
      };
    } catch (CharacterCodingException e) {
      throw new UserException("it is not UTF-8", e);
    }
  }

  /** Whether the key is meant as an Avro record or a JSON object, though it may be a bad one. */
  private static boolean isStructured(byte[] key) {
    if (key.length == 0 || key[0] != '{') {
      return key.length > 0 && key[0] >= 0 && key[0] < ' ';
    }
    return new String(key, UTF_8).substring(1).stripLeading().startsWith("\"");
  }

  private static boolean same(@Nullable Object a, Object b, LogicalType type) {
    return a != null
        && (Objects.deepEquals(canonical(a), canonical(b))
            || (!type.getChildren().isEmpty()
                && ValuePrinter.print(a, type).equals(ValuePrinter.print(b, type))));
  }

  /** The two zeros are one key, so they must not be written as two. */
  private static @Nullable Object canonical(@Nullable Object value) {
    if (value instanceof Double number) {
      return number + 0.0;
    }
    return value instanceof Float number ? (Object) (number + 0.0f) : value;
  }

  private String show(@Nullable Object value, int column) {
    return value == null
        ? "null"
        : UserException.quote(ValuePrinter.print(value, columns.get(column).type()));
  }

  private String names() {
    return String.join(", ", columns.stream().map(Column::name).toList());
  }
}
