package dev.tenon.jobs.kafka.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.json.JsonRowReader;
import dev.tenon.schemas.values.ValuePrinter;
import java.io.IOException;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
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
  private final DecodedRow read;
  private KeyForm form = KeyForm.UNKNOWN;

  RecordKeys(RecordReader format, TableSchema table, @Nullable ZoneId zone) {
    this.format = format;
    this.columns = columns(table);
    this.positions = table.keyPositions();
    this.read = new DecodedRow(TableSchema.of(table.label(), columns));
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
  void complete(byte @Nullable [] key, DecodedRow row) throws IOException {
    if (key == null) {
      throw new UserException("the record has no key, and the table is keyed by " + names());
    }
    try {
      if (positions.length > 1 || isStructured(key)) {
        fill(structured(key), row);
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
  void completePut(byte @Nullable [] key, DecodedRow row) throws IOException {
    complete(key, row);
    form = form == KeyForm.UNKNOWN ? KeyForm.STRUCTURED : form;
  }

  private void fillFromEither(byte[] key, DecodedRow row) throws IOException {
    boolean textFirst = form == KeyForm.TEXT;
    try {
      fill(textFirst ? bare(key) : structured(key), row);
    } catch (UserException e) {
      fill(textFirst ? structured(key) : bare(key), row);
      form = textFirst ? KeyForm.STRUCTURED : KeyForm.TEXT;
    }
  }

  /** Likewise from an object that has more than the key, unless all its key columns are null. */
  boolean completeFromRow(byte[] value, DecodedRow row) throws IOException {
    DecodedRow key = structured(value);
    boolean any = IntStream.range(0, positions.length).anyMatch(i -> !key.isNull(i));
    if (any) {
      fill(key, row);
    }
    return any;
  }

  /** Likewise from another row of the table, or from the same. */
  void completeFromRow(DecodedRow source, DecodedRow row) {
    read.clear();
    for (int i = 0; i < positions.length; i++) {
      read.set(i, canonical(source.get(positions[i])));
    }
    fill(read, row);
  }

  private void fill(DecodedRow key, DecodedRow row) {
    boolean any = false;
    boolean complete = true;
    for (int i = 0; i < positions.length; i++) {
      any |= !key.isNull(i);
      if (!row.plainlyEquals(positions[i], key, i, columns.get(i).type().getTypeRoot())) {
        complete = false;
        requireAgreement(key.get(i), row.get(positions[i]), i);
      }
    }
    if (!any) {
      throw new UserException("it has no value for " + names());
    }
    for (int i = 0; !complete && i < positions.length; i++) {
      row.set(positions[i], canonical(key.get(i)));
    }
  }

  private void requireAgreement(@Nullable Object inKey, @Nullable Object inRow, int column) {
    if (inRow != null && !same(inKey, inRow, columns.get(column).type())) {
      throw new UserException(
          "%s is %s in the key, but %s in the value"
              .formatted(columns.get(column).name(), show(inKey, column), show(inRow, column)));
    }
  }

  private DecodedRow structured(byte[] key) throws IOException {
    format.key(key, read);
    return read;
  }

  private DecodedRow bare(byte[] key) {
    text.readBare(0, key, read);
    return read;
  }

  /** Whether the key is meant as an Avro record or a JSON object, though it may be a bad one. */
  private static boolean isStructured(byte[] key) {
    if (key.length == 0 || key[0] != '{') {
      return key.length > 0 && key[0] >= 0 && key[0] < ' ';
    }
    return (key.length > 1 && key[1] == '"')
        || new String(key, UTF_8).substring(1).stripLeading().startsWith("\"");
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
