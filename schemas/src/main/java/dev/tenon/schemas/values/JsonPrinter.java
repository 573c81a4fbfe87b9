package dev.tenon.schemas.values;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.text.Epochs;
import dev.tenon.schemas.text.NumberText;
import dev.tenon.schemas.text.TextParser;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows and values as JSON. Times are ISO 8601 strings, bytes are base64, and NaN and the
 * infinities are strings. Stored text keeps its spelling wherever JSON allows it.
 */
public final class JsonPrinter implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final JsonFactory JSON = new JsonFactory();
  private static final Pattern JSON_NUMBER =
      Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?");

  private final List<Column> columns;
  private final List<SerializedString> names;
  private final List<ValueReader> readers;

  public JsonPrinter(TableSchema table) {
    this(table, IntStream.range(0, table.width()).toArray());
  }

  /** Writes only the columns at these positions. */
  public JsonPrinter(TableSchema table, int[] positions) {
    this.columns = Arrays.stream(positions).mapToObj(table::column).toList();
    this.names = columns.stream().map(column -> new SerializedString(column.name())).toList();
    this.readers = Arrays.stream(positions).mapToObj(i -> new ValueReader(table, i)).toList();
  }

  /** The row as an object, in UTF-8. */
  public byte[] bytes(RowData row) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(128);
    try (JsonGenerator json = JSON.createGenerator(bytes)) {
      json.writeStartObject();
      writeFields(row, json);
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Writes the row's names and values into an object that is open. */
  public void writeFields(RowData row, JsonGenerator json) throws IOException {
    for (int i = 0; i < columns.size(); i++) {
      json.writeFieldName(names.get(i));
      writeValue(row, i, json);
    }
  }

  /** Writes the row's value for the nth of this printer's columns. */
  public void writeValue(RowData row, int index, JsonGenerator json) throws IOException {
    Column column = columns.get(index);
    if (column.text() == null) {
      write(readers.get(index).stored(row), column.type(), json);
    } else {
      writeText(readers.get(index).text(row), column.type(), column.text(), json);
    }
  }

  private static void writeText(
      @Nullable String text, LogicalType type, TextForm form, JsonGenerator json)
      throws IOException {
    boolean string = type.is(LogicalTypeFamily.CHARACTER_STRING);
    if (text == null || (!string && TextParser.isNullMarker(text))) {
      json.writeNull();
    } else if (form.kind() == TextForm.Kind.JSON) {
      json.writeRawValue(text);
    } else if (form.kind() == TextForm.Kind.INFERRED
        && Epochs.isFormat(form.timeFormat().pattern())
        && JSON_NUMBER.matcher(text).matches()) {
      json.writeNumber(text);
    } else if (string
        || (type.is(LogicalTypeFamily.DATETIME) && form.kind() != TextForm.Kind.DECLARED)) {
      json.writeString(text);
    } else if (type.is(LogicalTypeFamily.NUMERIC)) {
      BigDecimal exact = NumberText.exact(text, form.decimalComma());
      if (exact == null) {
        write(TextParser.parse(text, type, form), type, json);
      } else {
        json.writeNumber(
            !form.decimalComma() && JSON_NUMBER.matcher(text).matches() ? text : exact.toString());
      }
    } else {
      write(TextParser.parse(text, type, form), type, json);
    }
  }

  static String print(Object value, LogicalType type) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = JSON.createGenerator(text)) {
      write(value, type, json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  /** Writes one of Flink's internal values. */
  public static void write(@Nullable Object value, LogicalType type, JsonGenerator json)
      throws IOException {
    if (value == null) {
      json.writeNull();
      return;
    }
    switch (type.getTypeRoot()) {
      case BOOLEAN -> json.writeBoolean((Boolean) value);
      case TINYINT, SMALLINT, INTEGER, BIGINT -> json.writeNumber(((Number) value).longValue());
      case DECIMAL -> json.writeNumber(ValuePrinter.print(value, type));
      case FLOAT, DOUBLE -> {
        if (Double.isFinite(((Number) value).doubleValue())) {
          json.writeNumber(ValuePrinter.print(value, type));
        } else {
          json.writeString(value.toString());
        }
      }
      case BINARY, VARBINARY -> json.writeBinary((byte[]) value);
      case ARRAY -> writeArray((ArrayData) value, ((ArrayType) type).getElementType(), json);
      case MAP, MULTISET -> writeMap((MapData) value, type.getChildren(), json);
      case ROW -> writeRow((RowData) value, (RowType) type, json);
      default -> json.writeString(ValuePrinter.print(value, type));
    }
  }

  private static void writeArray(ArrayData array, LogicalType element, JsonGenerator json)
      throws IOException {
    ArrayData.ElementGetter elements = ArrayData.createElementGetter(element.copy(true));
    json.writeStartArray();
    for (int i = 0; i < array.size(); i++) {
      write(elements.getElementOrNull(array, i), element, json);
    }
    json.writeEndArray();
  }

  private static void writeMap(MapData map, List<LogicalType> types, JsonGenerator json)
      throws IOException {
    LogicalType valueType = types.size() > 1 ? types.get(1) : new IntType();
    ArrayData.ElementGetter keys = ArrayData.createElementGetter(types.get(0).copy(true));
    ArrayData.ElementGetter values = ArrayData.createElementGetter(valueType.copy(true));
    json.writeStartObject();
    for (int i = 0; i < map.size(); i++) {
      Object key = keys.getElementOrNull(map.keyArray(), i);
      json.writeFieldName(key == null ? "null" : ValuePrinter.print(key, types.get(0)));
      write(values.getElementOrNull(map.valueArray(), i), valueType, json);
    }
    json.writeEndObject();
  }

  private static void writeRow(RowData row, RowType type, JsonGenerator json) throws IOException {
    json.writeStartObject();
    for (int i = 0; i < type.getFieldCount(); i++) {
      LogicalType field = type.getTypeAt(i);
      json.writeFieldName(type.getFields().get(i).getName());
      write(RowData.createFieldGetter(field.copy(true), i).getFieldOrNull(row), field, json);
    }
    json.writeEndObject();
  }
}
