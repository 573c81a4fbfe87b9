package dev.tenon.schemas.values;

import static java.util.Objects.requireNonNull;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.Numbers;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.text.NumberText;
import dev.tenon.schemas.text.TextParser;
import dev.tenon.schemas.text.TimeText;
import dev.tenon.schemas.text.Utf8View;
import dev.tenon.schemas.text.WrittenTime;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * How the values of columns that are matched with each other compare. Each column is read into one
 * {@link Domain}, in which equal values are equal whatever their types and spellings.
 */
public final class Comparison {
  /** The form in which {@link Reader#read} gives values. */
  public enum Domain {
    /** A {@link Long}. */
    INTEGER,
    /** A {@link Double}, never -0.0. */
    FLOAT,
    /** A {@link BigDecimal}, or a {@link Double} that is NaN or infinite. */
    NUMBER,
    /** A {@link TimestampData}. Times of day are on 1970-01-01. */
    TIME,
    /** A {@link Boolean}. */
    BOOLEAN,
    /** A {@link StringData}. Nested values are their JSON. */
    TEXT,
    /** A {@code byte[]}. */
    BYTES
  }

  private final List<ColumnRef> columns;
  private final Domain domain;
  private final @Nullable ZoneId zone;
  private final @Nullable LogicalTypeRoot binaryFloat;

  /**
   * Refuses columns that cannot be compared.
   *
   * @param zone where zoneless times are, if some columns are zoned and some are not
   */
  public Comparison(List<ColumnRef> given, @Nullable ZoneId zone) {
    List<ColumnRef> columns = byValue(given);
    List<Column> deciding = TypeFamily.deciding(columns).stream().map(ColumnRef::column).toList();
    this.columns = columns;
    this.domain =
        switch (TypeFamily.common(columns, "compare", TypeFamily::sameShape, zone)) {
          case NUMBER -> numbers(deciding);
          case TIME, CLOCK -> Domain.TIME;
          case BOOLEAN -> Domain.BOOLEAN;
          case BYTES -> Domain.BYTES;
          case TEXT, OTHER -> Domain.TEXT;
        };
    this.zone = deciding.stream().anyMatch(column -> Times.isZoned(column.type())) ? zone : null;
    this.binaryFloat =
        deciding.stream()
            .filter(Comparison::isBinaryFloat)
            .map(column -> column.type().getTypeRoot())
            .max(Comparator.naturalOrder())
            .orElse(null);
  }

  /**
   * The columns as they are compared. One that is text only for its last row, such as a total, is
   * read as numbers or times if the others are wholly such.
   */
  public static List<ColumnRef> byValue(List<ColumnRef> columns) {
    List<ColumnRef> read = columns.stream().map(Comparison::withoutTotal).toList();
    List<ColumnRef> deciding = TypeFamily.deciding(read);
    return deciding.stream().anyMatch(columns::contains)
            && deciding.stream().map(ref -> TypeFamily.of(ref.column())).distinct().count() == 1
        ? read
        : columns;
  }

  /** The column as numbers or times, if only its last row makes it text; otherwise as it is. */
  public static Column withoutTotal(Column column) {
    TextForm form = column.text();
    Column byValue = form == null || form.total() == null ? null : form.total().byValue();
    return byValue == null ? column : byValue.named(column.name());
  }

  private static ColumnRef withoutTotal(ColumnRef ref) {
    Column byValue = withoutTotal(ref.column());
    if (byValue.equals(ref.column())) {
      return ref;
    }
    List<Column> columns = new ArrayList<>(ref.table().columns());
    columns.set(ref.position(), byValue);
    return new ColumnRef(ref.table().withColumns(columns), ref.position());
  }

  private static Domain numbers(List<Column> columns) {
    if (columns.stream().allMatch(column -> column.type().is(LogicalTypeFamily.INTEGER_NUMERIC))) {
      return Domain.INTEGER;
    }
    return columns.stream().allMatch(Comparison::isBinaryFloat) ? Domain.FLOAT : Domain.NUMBER;
  }

  /** Whether the column holds floats as such, rather than the decimal digits of a text. */
  public static boolean isBinaryFloat(Column column) {
    return column.type().is(LogicalTypeFamily.APPROXIMATE_NUMERIC)
        && !column.is(TextForm.Kind.INFERRED);
  }

  public Domain domain() {
    return domain;
  }

  /** The reader for one of the columns, by its place in the list that was given. */
  public Reader reader(int index) {
    ColumnRef ref = columns.get(index);
    Column column = ref.column();
    return new Reader(
        domain,
        ref,
        column.is(TextForm.Kind.INFERRED) ? column.text() : null,
        Times.isZoned(column.type()) ? null : zone,
        binaryFloat,
        // Against another column, a JSON string is its text. In its own, "5" and 5 stay apart.
        column.storedType().is(LogicalTypeFamily.CHARACTER_STRING)
            && !(column.is(TextForm.Kind.JSON) && columns.size() > 1));
  }

  /** Reads one column into the comparison's domain. */
  public static final class Reader implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Domain domain;
    private final ValueReader values;
    private final int position;
    private final LogicalType type;
    private final boolean storedAsText;
    private final @Nullable TextForm inferred;
    private final @Nullable ZoneId zone;
    private final @Nullable LogicalTypeRoot binaryFloat;

    private Reader(
        Domain domain,
        ColumnRef ref,
        @Nullable TextForm inferred,
        @Nullable ZoneId zone,
        @Nullable LogicalTypeRoot binaryFloat,
        boolean storedAsText) {
      this.domain = domain;
      Column column = ref.column();
      this.values = new ValueReader(ref.table(), ref.position());
      this.position = ref.position();
      this.type = column.type();
      this.storedAsText = storedAsText;
      this.inferred = inferred;
      this.zone = zone;
      this.binaryFloat = binaryFloat;
    }

    public Domain domain() {
      return domain;
    }

    /** Where the column is in its table. */
    public int position() {
      return position;
    }

    KeyEncoder.Plain plain() {
      if (domain == Domain.TEXT && storedAsText && inferred == null) {
        return KeyEncoder.Plain.TEXT;
      }
      if (domain != Domain.INTEGER || (storedAsText && inferred == null)) {
        return KeyEncoder.Plain.NONE;
      }
      if (inferred != null) {
        return KeyEncoder.Plain.DIGITS;
      }
      return switch (type.getTypeRoot()) {
        case BIGINT -> KeyEncoder.Plain.BIGINT;
        case INTEGER -> KeyEncoder.Plain.INT;
        default -> KeyEncoder.Plain.NONE;
      };
    }

    /** The zone in which this column's zoneless times are placed, if they are. */
    public @Nullable ZoneId zone() {
      return zone;
    }

    /** The value as the user would write it, or null. */
    public @Nullable String text(RowData row) {
      return values.text(row);
    }

    /** Whether the row is a total below the values, which is read as null but equals no null. */
    boolean isTotal(RowData row) {
      return inferred != null
          && !row.isNullAt(position)
          && inferred.isTotal(new Utf8View(row, position));
    }

    /** The value, or null. A zoneless time that its zone shows twice or never is refused. */
    public @Nullable Object read(RowData row) {
      if (inferred != null) {
        return row.isNullAt(position) ? null : parse(new Utf8View(row, position), inferred, row);
      }
      Object value = values.read(row);
      if (value == null) {
        return null;
      }
      return switch (domain) {
        case INTEGER -> ((Number) value).longValue();
        case FLOAT -> ((Number) value).doubleValue() + 0.0;
        case NUMBER ->
            value instanceof Number number && !Double.isFinite(number.doubleValue())
                ? (Object) number.doubleValue()
                : Numbers.exact(value);
        case TIME -> placed(Times.timestamp(value, type));
        case TEXT ->
            storedAsText && value instanceof StringData
                ? value
                : StringData.fromString(ValuePrinter.print(value, type));
        case BOOLEAN, BYTES -> value;
      };
    }

    /**
     * Appends the key of a whole number or of plain text, the usual keys, without making an object.
     * Returns false for any other value.
     */
    boolean putPlain(RowData row, KeyBuffer key) {
      if (row.isNullAt(position)) {
        return false;
      }
      KeyEncoder.Plain plain = plain();
      if (plain == KeyEncoder.Plain.TEXT) {
        Utf8View text = new Utf8View(row, position);
        key.putEscaped(text.array(), text.offset(), text.length());
        return true;
      }
      long whole =
          switch (plain) {
            case BIGINT -> row.getLong(position);
            case INT -> row.getInt(position);
            case DIGITS -> NumberText.plainInteger(new Utf8View(row, position));
            case TEXT, NONE -> NumberText.NOT_PLAIN;
          };
      if (whole != NumberText.NOT_PLAIN) {
        key.putShortest(whole);
      }
      return whole != NumberText.NOT_PLAIN;
    }

    private @Nullable Object parse(Utf8View text, TextForm form, RowData row) {
      if (TextParser.isNullMarker(text) || form.isTotal(text)) {
        return null;
      }
      return switch (domain) {
        case TEXT -> values.stored(row);
        case INTEGER -> {
          long plain = NumberText.plainInteger(text);
          yield plain == NumberText.NOT_PLAIN ? values.read(row) : (Object) plain;
        }
        case NUMBER -> number(text, form);
        case TIME -> {
          // An inferred type fits every value, so only a zoneless time among instants needs more.
          WrittenTime time = TimeText.parse(text, form.timeFormat());
          if (time != null && (time.shape() == WrittenTime.Shape.ZONED) == Times.isZoned(type)) {
            yield placed(time.timestamp());
          }
          yield placed(Times.timestamp(requireNonNull(values.read(row)), type));
        }
        default -> values.read(row);
      };
    }

    /** Against a float column, the text 0.1 means that column's nearest value. */
    private Object number(CharSequence text, TextForm form) {
      BigDecimal exact = NumberText.exact(text, form.decimalComma());
      if (exact == null) {
        return requireNonNull(NumberText.nonFinite(text));
      }
      if (binaryFloat == null || (exact.scale() >= 0 && exact.stripTrailingZeros().scale() <= 0)) {
        return exact;
      }
      double nearest =
          binaryFloat == LogicalTypeRoot.FLOAT ? exact.floatValue() : exact.doubleValue();
      return Double.isFinite(nearest) ? new BigDecimal(nearest) : exact;
    }

    private TimestampData placed(TimestampData time) {
      return zone == null ? time : Times.placeIn(zone, time);
    }
  }
}
