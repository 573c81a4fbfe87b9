package dev.tenon.schemas.json;

import com.fasterxml.jackson.core.JsonParser;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON objects as rows of typed columns. Members are matched by name; those that are no
 * column are passed over, and a column that is no member is null.
 */
public final class JsonRowReader {
  private final List<Column> columns;
  private final Map<String, Integer> positions = new HashMap<>();
  private final JsonValues values;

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

  /** Likewise, but refuses an object that has members and none of the columns. */
  public @Nullable Object[] readOwn(byte[] json) {
    return JsonDocuments.readObject(json, parser -> fields(parser, true));
  }

  /** Reads a value of one column from its bare text, which has no quotes or escapes. */
  public Object readBare(int position, String text) {
    try {
      return values.scalar(text, columns.get(position).type());
    } catch (UserException e) {
      throw columns.get(position).blame(e);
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
