package dev.tenon.schemas.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.EpochUnit;
import dev.tenon.schemas.Numbers;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.TimeFormat;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.NumberText;
import dev.tenon.schemas.text.TextParser;
import dev.tenon.schemas.text.TimeText;
import dev.tenon.schemas.text.WrittenTime;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON values as Flink's internal values. Nothing passes through a double on its way to an
 * exact type, and a value that its type cannot hold is refused, never rounded.
 */
final class JsonValues {
  private static final int LONGEST_NUMBER = 1000;
  private static final long YEAR_2000 = 946_684_800L;
  private static final long YEAR_2050 = 2_524_608_000L;
  private static final EpochUnit[] UNITS = EpochUnit.values();

  private final TextForm form;

  JsonValues(@Nullable ZoneId zone) {
    form = new TextForm(TextForm.Kind.DECLARED, false, new TimeFormat(null, false, zone), "");
  }

  /** Reads the value at the parser's current token. */
  @Nullable Object read(JsonParser parser, LogicalType type) throws IOException {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.VALUE_NULL) {
      return null;
    }
    if (token.isStructStart()) {
      return nested(parser, type);
    }
    if (token == JsonToken.VALUE_NUMBER_INT && parser.getTextLength() <= 18) {
      Object value = whole(parser.getLongValue(), type);
      if (value != null) {
        return value;
      }
    }
    if (token == JsonToken.VALUE_NUMBER_FLOAT && type.is(LogicalTypeRoot.DOUBLE)) {
      double value = parser.getDoubleValue();
      if (Double.isFinite(value)) {
        return value;
      }
    }
    return scalar(parser.getText(), type);
  }

  /** Reads a string's content, or the spelling of a number or boolean. */
  Object scalar(String text, LogicalType type) {
    Object value =
        switch (type.getTypeRoot()) {
          case CHAR, VARCHAR -> StringData.fromBytes(JsonDocuments.utf8(text));
          case BINARY, VARBINARY -> base64(text);
          case TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL -> exact(text, type);
          case FLOAT, DOUBLE -> approximate(text, type);
          case BOOLEAN -> TextParser.parse(text, type, form);
          default -> type.is(LogicalTypeFamily.DATETIME) ? time(text, type) : null;
        };
    if (value == null) {
      throw misfit(UserException.quote(text), type);
    }
    return value;
  }

  /** Null where {@link #scalar} must decide. */
  static @Nullable Object whole(long number, LogicalType type) {
    return switch (type.getTypeRoot()) {
      case BIGINT -> (Object) number;
      case INTEGER -> number == (int) number ? (Object) (int) number : null;
      default -> type.is(LogicalTypeFamily.DATETIME) ? counted(number, type) : null;
    };
  }

  private static @Nullable Object counted(long count, LogicalType type) {
    return switch (type.getTypeRoot()) {
      case DATE -> EpochUnit.isDay(count) ? (Object) (int) count : null;
      case TIME_WITHOUT_TIME_ZONE -> count >= 0 && count < 86_400_000 ? (Object) (int) count : null;
      default -> timestamp(count, type);
    };
  }

  /** Refuses what is far more likely a time of this century than one of the first days of 1970. */
  private static TimestampData timestamp(long count, LogicalType type) {
    EpochUnit declared = EpochUnit.of(type);
    long seconds = count;
    for (int coarser = 0; coarser < declared.ordinal(); coarser++, seconds /= 1000) {
      if (seconds >= YEAR_2000 && seconds < YEAR_2050) {
        throw new UserException(
            "%d looks like %s from 1970, but the type %s counts %s; declare a precision of %d"
                .formatted(
                    count,
                    Choices.spell(UNITS[coarser]),
                    type.copy(true).asSummaryString(),
                    Choices.spell(declared),
                    3 * coarser));
      }
    }
    return declared.time(count);
  }

  private @Nullable Object time(String text, LogicalType type) {
    if (text.length() < 5 || text.charAt(4) != '-') {
      if (decimal(text) != null) {
        // Digits in quotes could be a date as well as a count, unless no date has so many.
        Object count = text.length() > 8 ? exact(text, new BigIntType()) : null;
        return count == null ? null : counted((Long) count, type);
      }
      // One record cannot settle whether 03/02/2024 is in February, so this refuses it.
      WrittenTime written = TimeText.literal(text);
      if (!written.equals(TimeText.parse(text, form.timeFormat()))) {
        return null;
      }
    }
    return TextParser.parse(text, type, form);
  }

  private static @Nullable Object exact(String text, LogicalType type) {
    BigDecimal number = decimal(text);
    return number == null ? null : Numbers.exactly(number, type);
  }

  private static @Nullable Object approximate(String text, LogicalType type) {
    Double special = NumberText.nonFinite(text);
    if (special != null) {
      return type.is(LogicalTypeRoot.FLOAT) ? (Object) special.floatValue() : special;
    }
    if (decimal(text) == null) {
      return null;
    }
    Number nearest =
        type.is(LogicalTypeRoot.FLOAT) ? (Number) Float.valueOf(text) : Double.valueOf(text);
    return Double.isFinite(nearest.doubleValue()) ? nearest : null;
  }

  private static @Nullable BigDecimal decimal(String text) {
    // BigDecimal would take the digits of any script, and Double would then fail on them.
    if (text.length() > LONGEST_NUMBER || text.chars().anyMatch(c -> c > 'e')) {
      return null;
    }
    try {
      BigDecimal number = new BigDecimal(text);
      // Scaling 1e999999999 would take hours.
      return Math.abs((long) number.scale()) > LONGEST_NUMBER ? null : number;
    } catch (NumberFormatException e) {
      return null;
    }
  }

  private static byte @Nullable [] base64(String text) {
    try {
      return Base64.getDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  private Object nested(JsonParser parser, LogicalType type) throws IOException {
    boolean array = parser.isExpectedStartArrayToken();
    if (type.is(LogicalTypeFamily.CHARACTER_STRING)) {
      return StringData.fromString(JsonDocuments.copy(parser));
    }
    if (array && type instanceof ArrayType list) {
      List<@Nullable Object> elements = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        elements.add(present(read(parser, list.getElementType()), list.getElementType()));
      }
      return new GenericArrayData(elements.toArray());
    }
    if (!array && type instanceof RowType row) {
      return row(parser, row);
    }
    if (!array && type.isAnyOf(LogicalTypeRoot.MAP, LogicalTypeRoot.MULTISET)) {
      return map(parser, type.getChildren());
    }
    throw misfit(array ? "an array" : "an object", type);
  }

  private RowData row(JsonParser parser, RowType type) throws IOException {
    GenericRowData row = new GenericRowData(type.getFieldCount());
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      int field = type.getFieldIndex(parser.currentName());
      parser.nextToken();
      if (field < 0) {
        parser.skipChildren();
      } else {
        row.setField(field, read(parser, type.getTypeAt(field)));
      }
    }
    for (int field = 0; field < row.getArity(); field++) {
      present(row.getField(field), type.getTypeAt(field));
    }
    return row;
  }

  private MapData map(JsonParser parser, List<LogicalType> types) throws IOException {
    LogicalType valueType = types.size() > 1 ? types.get(1) : new IntType(false);
    Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      Object key = scalar(parser.currentName(), types.get(0));
      parser.nextToken();
      entries.put(key, present(read(parser, valueType), valueType));
    }
    return new GenericMapData(entries);
  }

  private static @Nullable Object present(@Nullable Object value, LogicalType type) {
    if (value == null && !type.isNullable()) {
      throw new UserException("null does not fit the type " + type.asSummaryString());
    }
    return value;
  }

  private static UserException misfit(String value, LogicalType type) {
    return new UserException(value + " does not fit the type " + type.copy(true).asSummaryString());
  }
}
