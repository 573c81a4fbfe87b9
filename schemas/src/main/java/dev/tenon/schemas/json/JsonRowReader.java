package dev.tenon.schemas.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.Utf8View;
import dev.tenon.schemas.values.RowTarget;
import java.io.IOException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON objects as rows of typed columns. Members are matched by name; those that are no
 * column are passed over, and a column that is no member is null.
 */
public final class JsonRowReader {
  private final List<Column> columns;
  private final Map<String, Integer> positions = new HashMap<>();
  private final JsonValues values;
  private @Nullable FlatJsonScanner scanner;

  /** The zone, if there is one, is where times without a zone are. */
  public JsonRowReader(List<Column> columns, @Nullable ZoneId zone) {
    this.columns = List.copyOf(columns);
    this.values = new JsonValues(zone);
    for (Column column : columns) {
      positions.put(column.name(), positions.size());
    }
  }

  /** Flink's internal values by position. A bad document is a {@link UserException}. */
  public @Nullable Object[] read(byte[] json) {
    return JsonDocuments.readObject(json, parser -> fields(parser, false));
  }

  /** Likewise into a row, which is cleared first. One thread at a time may read into rows. */
  public void read(byte[] json, RowTarget row) {
    read(json, row, false);
  }

  /** Likewise, but refuses an object that has members and none of the columns. */
  public void readOwn(byte[] json, RowTarget row) {
    read(json, row, true);
  }

  private void read(byte[] json, RowTarget row, boolean needsColumn) {
    if (scanner == null) {
      scanner = new FlatJsonScanner(columns, values);
    }
    row.clear();
    if (!scanner.read(json, row)) {
      @Nullable Object[] fields =
          JsonDocuments.readObject(json, parser -> fields(parser, needsColumn));
      row.clear();
      for (int field = 0; field < fields.length; field++) {
        row.set(field, fields[field]);
      }
    }
  }

  /** Reads a value of one column from its bare text, which has no quotes or escapes. */
  public void readBare(int position, byte[] utf8, RowTarget row) {
    Column column = columns.get(position);
    if (!Utf8View.isValid(utf8, 0, utf8.length)) {
      throw new UserException("it is not UTF-8");
    }
    row.clear();
    try {
      if (column.type().is(LogicalTypeRoot.VARCHAR)) {
        row.setText(position, utf8, 0, utf8.length);
      } else {
        row.set(position, values.scalar(new String(utf8, UTF_8), column.type()));
      }
    } catch (UserException e) {
      throw column.blame(e);
    }
  }

  private @Nullable Object[] fields(JsonParser parser, boolean needsColumn) throws IOException {
    String stranger = null;
    boolean any = false;
    @Nullable Object[] row = new Object[columns.size()];
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      Integer position = positions.get(name);
      parser.nextToken();
      if (position == null) {
        stranger = stranger == null ? name : stranger;
        parser.skipChildren();
        continue;
      }
      any = true;
      try {
        row[position] = values.read(parser, columns.get(position).type());
      } catch (UserException e) {
        throw columns.get(position).blame(e);
      }
    }
    if (needsColumn && !any && stranger != null) {
      throw new UserException(
          "the object has none of the table's columns; its first member is "
              + UserException.quote(stranger));
    }
    return row;
  }
}
