package dev.tenon.jobs.file.text;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.tenon.jobs.file.format.Piece;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.json.JsonDocuments;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The objects of a stretch of a JSON file. Each value is stored as its text. */
record JsonPiece(JsonObjects.Stretch stretch, TableSchema schema, List<String> nulls, long rowCount)
    implements Piece {
  @Override
  public OptionalLong rows() {
    return OptionalLong.of(rowCount);
  }

  @Override
  public Piece.Cursor read(boolean[] wanted) throws IOException {
    return new Rows(this, stretch.open(), wanted);
  }

  @Override
  public String place(long mark) {
    return stretch.place(mark);
  }

  private static final class Rows implements Piece.Cursor, JsonObjects.Visitor {
    private final JsonPiece piece;
    private final JsonObjects objects;
    private final boolean[] wanted;
    private final Map<String, Integer> positions = new HashMap<>();
    private final byte[] @Nullable [] values;

    Rows(JsonPiece piece, JsonObjects objects, boolean[] wanted) {
      this.piece = piece;
      this.objects = objects;
      this.wanted = wanted;
      this.values = new byte[wanted.length][];
      piece.schema.names().forEach(name -> positions.put(name, positions.size()));
    }

    @Override
    public boolean next(RowWriter row) throws IOException {
      Arrays.fill(values, null);
      boolean found = objects.next(this);
      for (int i = 0; i < values.length; i++) {
        byte[] value = values[i];
        if (value != null) {
          row.setBytes(i, value, 0, value.length);
        }
      }
      return found;
    }

    @Override
    public void field(String name, JsonParser value) throws IOException {
      Integer position = positions.get(name);
      if (position == null) {
        throw new UserException("the file changed while it was being read");
      }
      if (!wanted[position]
          || value.currentToken() == JsonToken.VALUE_NULL
          || (!piece.nulls.isEmpty()
              && value.currentToken().isScalarValue()
              && piece.nulls.contains(value.getText()))) {
        return;
      }
      boolean json = piece.schema.column(position).is(TextForm.Kind.JSON);
      values[position] = json ? objects.spelling(value) : JsonDocuments.utf8(value.getText());
    }

    @Override
    public long mark() {
      return objects.line();
    }

    @Override
    public long skipped() {
      return objects.skipped();
    }

    @Override
    public void close() throws IOException {
      objects.close();
    }
  }
}
