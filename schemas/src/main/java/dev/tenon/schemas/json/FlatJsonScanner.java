package dev.tenon.schemas.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Numbers;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.IsoTime;
import dev.tenon.schemas.text.Utf8View;
import dev.tenon.schemas.text.WrittenTime;
import dev.tenon.schemas.values.RowTarget;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.NullType;
import org.jspecify.annotations.Nullable;

/**
 * A short cut for the objects that most topics hold: no nesting, no escapes, no member twice. It
 * reads their bytes straight into a row, and expects the members in the order that they last had.
 * It refuses nothing: whatever else it meets is left to Jackson, which reads or describes it.
 */
final class FlatJsonScanner {
  private static final int GIVE_UP = -1;
  private static final int LONGEST_NAME = 1000;
  private static final int LONGEST_NUMBER = 100;
  private static final int STRANGERS_KEPT = 1000;
  private static final int LONG_DIGITS = 19;

  /** Up to here every whole number is a double, so one division rounds correctly. */
  private static final long EXACT_IN_DOUBLE = 1L << 53;

  private static final byte[] NULL = "null".getBytes(UTF_8);
  private static final byte[] TRUE = "true".getBytes(UTF_8);
  private static final byte[] FALSE = "false".getBytes(UTF_8);

  private final JsonValues values;
  private final int width;
  private final Map<String, Member> members = new HashMap<>();
  private final Member start = new Member("", -1, new NullType());
  private long objects;

  /** A column, or with a negative field a member that is none. */
  private static final class Member {
    final byte[] quotedName;
    final int field;
    final LogicalType type;
    final LogicalTypeRoot root;
    @Nullable Member next;
    long lastObject;

    Member(String name, int field, LogicalType type) {
      this.quotedName = ('"' + name + '"').getBytes(UTF_8);
      this.field = field;
      this.type = type;
      this.root = type.getTypeRoot();
    }
  }

  FlatJsonScanner(List<Column> columns, JsonValues values) {
    this.values = values;
    this.width = columns.size();
    for (int field = 0; field < width; field++) {
      Column column = columns.get(field);
      members.put(column.name(), new Member(column.name(), field, column.type()));
    }
  }

  /** Whether it has read the object, which has a column. If not, the row may hold a part of it. */
  boolean read(byte[] json, RowTarget row) {
    try {
      return object(json, row);
    } catch (UserException misfit) {
      return false;
    }
  }

  private boolean object(byte[] json, RowTarget row) {
    long object = ++objects;
    boolean hasColumn = false;
    Member member = start;
    int at = skipSpace(json, 0);
    for (int mark = '{'; byteAt(json, at) == mark; mark = ',') {
      at = skipSpace(json, at + 1);
      Member expected = member.next;
      member =
          expected != null && startsWith(json, at, expected.quotedName)
              ? expected
              : findAfter(member, json, at);
      if (member == null || member.lastObject == object) {
        return false;
      }
      member.lastObject = object;
      hasColumn |= member.field >= 0;
      at = skipSpace(json, at + member.quotedName.length);
      at = byteAt(json, at) == ':' ? value(json, skipSpace(json, at + 1), member, row) : GIVE_UP;
      if (at == GIVE_UP) {
        return false;
      }
      at = skipSpace(json, at);
    }
    return hasColumn && byteAt(json, at) == '}' && skipSpace(json, at + 1) == json.length;
  }

  private @Nullable Member findAfter(Member previous, byte[] json, int at) {
    int end = byteAt(json, at) == '"' ? closingQuote(json, at + 1) : GIVE_UP;
    if (end == GIVE_UP || end - at > LONGEST_NAME) {
      return null;
    }
    String name = new String(json, at + 1, end - at - 1, UTF_8);
    if (members.size() < width + STRANGERS_KEPT) {
      members.computeIfAbsent(name, stranger -> new Member(stranger, -1, start.type));
    }
    previous.next = members.get(name);
    return previous.next;
  }

  /** Like the other readers of values, it returns where the value ends. */
  private int value(byte[] json, int at, Member member, RowTarget row) {
    int first = byteAt(json, at);
    if (first == '"') {
      return string(json, at + 1, member, row);
    }
    return first <= '9' ? number(json, at, member, row) : word(json, at, member, row);
  }

  private int string(byte[] json, int from, Member member, RowTarget row) {
    int end = closingQuote(json, from);
    if (end == GIVE_UP) {
      return GIVE_UP;
    }
    if (member.root == LogicalTypeRoot.VARCHAR) {
      row.setText(member.field, json, from, end - from);
    } else if (member.field >= 0 && !setIsoTime(json, from, end, member, row)) {
      row.set(member.field, values.scalar(new String(json, from, end - from, UTF_8), member.type));
    }
    return end + 1;
  }

  private static boolean setIsoTime(byte[] json, int from, int end, Member member, RowTarget row) {
    boolean zoned = member.root == LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE;
    if (!zoned && member.root != LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE) {
      return false;
    }
    WrittenTime written = IsoTime.parse(new Utf8View(json, from, end - from));
    if (written == null || (written.shape() == WrittenTime.Shape.ZONED) != zoned) {
      return false;
    }
    TimestampData time = written.timestamp();
    if (time.getNanoOfMillisecond() != 0 && Times.exactly(time, member.type) == null) {
      return false;
    }
    row.setTimestamp(member.field, time.getMillisecond(), time.getNanoOfMillisecond());
    return true;
  }

  /** Of a string in valid UTF-8 that has no escapes. */
  private static int closingQuote(byte[] json, int from) {
    boolean ascii = true;
    for (int at = from; at < json.length; at++) {
      byte b = json[at];
      if (b == '"') {
        return ascii || Utf8View.isValid(json, from, at - from) ? at : GIVE_UP;
      }
      if (b < 0) {
        ascii = false;
      } else if (b < ' ' || b == '\\') {
        break;
      }
    }
    return GIVE_UP;
  }

  private int number(byte[] json, int from, Member member, RowTarget row) {
    boolean negative = byteAt(json, from) == '-';
    int first = negative ? from + 1 : from;
    int point = -1;
    int at = first;
    long digits = 0;
    for (; at < json.length; at++) {
      int digit = json[at] - '0';
      if (digit >= 0 && digit <= 9) {
        digits = 10 * digits + digit;
      } else if (json[at] == '.' && point < 0) {
        point = at;
      } else {
        break;
      }
    }
    int whole = (point < 0 ? at : point) - first;
    int scale = point < 0 ? 0 : at - point - 1;
    int end = afterExponent(json, at);
    if (whole == 0
        || (whole > 1 && json[first] == '0')
        || point == at - 1
        || end == GIVE_UP
        || end - from > LONGEST_NUMBER) {
      return GIVE_UP;
    }
    boolean plain = end == at && whole + scale <= LONG_DIGITS && digits >= 0;
    if (member.field >= 0 && !(plain && setNumber(negative, digits, scale, member, row))) {
      setSpelt(new String(json, from, end - from, ISO_8859_1), member, row);
    }
    return end;
  }

  private static int afterExponent(byte[] json, int at) {
    if ((byteAt(json, at) | ' ') != 'e') {
      return at;
    }
    int first = byteAt(json, at + 1) == '-' || byteAt(json, at + 1) == '+' ? at + 2 : at + 1;
    int end = first;
    while (byteAt(json, end) >= '0' && byteAt(json, end) <= '9') {
      end++;
    }
    return end > first ? end : GIVE_UP;
  }

  /** Whether the number needs no more than this to fit its column. */
  private static boolean setNumber(
      boolean negative, long digits, int scale, Member member, RowTarget row) {
    long signed = negative ? -digits : digits;
    if (member.root == LogicalTypeRoot.DOUBLE && digits <= EXACT_IN_DOUBLE) {
      double size = digits / (double) Numbers.powerOfTen(scale);
      row.setDouble(member.field, negative ? -size : size);
    } else if (member.root == LogicalTypeRoot.BIGINT && scale == 0) {
      row.setLong(member.field, signed);
    } else if (member.root == LogicalTypeRoot.INTEGER && scale == 0 && signed == (int) signed) {
      row.setInt(member.field, (int) signed);
    } else if (member.type instanceof DecimalType decimal) {
      int zeros = decimal.getScale() - scale;
      if (zeros < 0
          || !DecimalData.isCompact(decimal.getPrecision())
          || digits >= Numbers.powerOfTen(decimal.getPrecision() - zeros)) {
        return false;
      }
      row.setLong(member.field, signed * Numbers.powerOfTen(zeros));
    } else {
      Object count = scale == 0 ? JsonValues.whole(signed, member.type) : null;
      if (count == null) {
        return false;
      }
      row.set(member.field, count);
    }
    return true;
  }

  private void setSpelt(String number, Member member, RowTarget row) {
    double nearest =
        member.root == LogicalTypeRoot.DOUBLE ? NumberInput.parseDouble(number, true) : Double.NaN;
    if (Double.isFinite(nearest)) {
      row.setDouble(member.field, nearest);
    } else {
      row.set(member.field, values.scalar(number, member.type));
    }
  }

  private static int word(byte[] json, int at, Member member, RowTarget row) {
    if (startsWith(json, at, NULL)) {
      return at + NULL.length;
    }
    boolean truth = startsWith(json, at, TRUE);
    if (!truth && !startsWith(json, at, FALSE)) {
      return GIVE_UP;
    }
    if (member.root == LogicalTypeRoot.BOOLEAN) {
      row.setBoolean(member.field, truth);
    } else if (member.field >= 0) {
      return GIVE_UP;
    }
    return at + (truth ? TRUE : FALSE).length;
  }

  private static boolean startsWith(byte[] json, int at, byte[] prefix) {
    int end = at + prefix.length;
    return end <= json.length && Arrays.equals(json, at, end, prefix, 0, prefix.length);
  }

  private static int skipSpace(byte[] json, int from) {
    int at = from;
    while (at < json.length && json[at] <= ' ' && " \t\n\r".indexOf(json[at] & 0xff) >= 0) {
      at++;
    }
    return at;
  }

  /** 0 past the end. */
  private static int byteAt(byte[] json, int at) {
    return at < json.length ? json[at] : 0;
  }
}
