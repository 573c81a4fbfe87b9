package dev.tenon.operators.session;

import dev.tenon.schemas.UserException;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Names a session's row: the text of its result records' key. Equal values give equal text. */
final class RowId {
  private static final int LONGEST_PLAIN_SCALE = 40;

  private RowId() {}

  static String of(String session, String join, List<String> key, Map<String, String> row) {
    Map<String, String> values = new LinkedHashMap<>();
    for (String column : key) {
      values.put(column, canonical(column, row.getOrDefault(column, "null")));
    }
    return "{\"session\":"
        + JsonText.string(session)
        + ",\"join\":"
        + JsonText.string(join)
        + ",\"key\":"
        + JsonText.object(values)
        + "}";
  }

  private static String canonical(String column, String json) {
    if (json.startsWith("\"") || json.equals("true") || json.equals("false")) {
      return json;
    }
    try {
      BigDecimal number = new BigDecimal(json).stripTrailingZeros();
      return Math.abs((long) number.scale()) <= LONGEST_PLAIN_SCALE
          ? number.toPlainString()
          : number.toString();
    } catch (NumberFormatException | ArithmeticException e) {
      throw new UserException(
          "the key column %s must hold text, a number or a boolean, not %s"
              .formatted(UserException.quote(column), UserException.quote(json)),
          e);
    }
  }
}
