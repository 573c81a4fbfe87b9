package dev.tenon.schemas.values;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.TextParser;
import dev.tenon.schemas.text.Utf8View;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/** Reads one column of a row as Flink's internal value of its type, parsing stored text. */
public final class ValueReader implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final JsonFactory JSON = new JsonFactory();

  private final String label;
  private final Column column;
  private final RowData.FieldGetter field;
  private final boolean parses;
  private final boolean json;

  public ValueReader(TableSchema table, int position) {
    this.label = table.label();
    this.column = table.column(position);
    // Flink has no getter for the type of a column that only ever holds null.
    this.field =
        column.storedType().is(LogicalTypeRoot.NULL)
            ? row -> null
            : RowData.createFieldGetter(column.storedType().copy(true), position);
    this.json = column.is(TextForm.Kind.JSON);
    this.parses = column.text() != null && !column.type().is(LogicalTypeFamily.CHARACTER_STRING);
  }

  /** The value as it is stored: for a text column, its text. */
  public @Nullable Object stored(RowData row) {
    return field.getFieldOrNull(row);
  }

  public @Nullable Object read(RowData row) {
    Object stored = stored(row);
    if (stored != null && json) {
      return unquoted((StringData) stored);
    }
    if (stored == null || !parses) {
      return stored;
    }
    try {
      return TextParser.parse(
          new Utf8View((StringData) stored), column.type(), requireNonNull(column.text()));
    } catch (UserException e) {
      throw new UserException(
          "in column "
              + UserException.quote(column.name())
              + " of "
              + label
              + ", "
              + e.getMessage(),
          e);
    }
  }

  /** A JSON string is the text between its quotes, and any other JSON value is its spelling. */
  private static StringData unquoted(StringData json) {
    byte[] bytes = json.toBytes();
    if (bytes.length == 0 || bytes[0] != '"') {
      return json;
    }
    try (JsonParser parser = JSON.createParser(bytes)) {
      parser.nextToken();
      return StringData.fromString(parser.getText());
    } catch (IOException notJson) {
      return json;
    }
  }

  /** The value as text: as it was written if it is stored so, otherwise printed. */
  public @Nullable String text(RowData row) {
    Object stored = stored(row);
    return stored == null ? null : ValuePrinter.print(stored, column.storedType());
  }
}
