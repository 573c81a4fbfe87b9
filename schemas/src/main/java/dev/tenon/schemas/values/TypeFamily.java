package dev.tenon.schemas.values;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.List;
import java.util.function.BiPredicate;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/** The groups of types whose values can meet in one comparison or one column. */
public enum TypeFamily {
  NUMBER,
  /** Dates, zoneless times and instants. */
  TIME,
  /** Times of day. */
  CLOCK,
  BOOLEAN,
  TEXT,
  BYTES,
  /** Nested and other values, which only meet their own type. */
  OTHER;

  public static TypeFamily of(Column column) {
    LogicalType type = column.type();
    if (type.is(LogicalTypeFamily.CHARACTER_STRING)) {
      // The only strings that are inferred are times of day too fine for TIME.
      return column.is(TextForm.Kind.INFERRED) ? CLOCK : TEXT;
    }
    if (type.is(LogicalTypeFamily.DATETIME)) {
      return type.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE) ? CLOCK : TIME;
    }
    if (type.is(LogicalTypeFamily.NUMERIC)) {
      return NUMBER;
    }
    return type.is(LogicalTypeRoot.BOOLEAN)
        ? BOOLEAN
        : type.is(LogicalTypeFamily.BINARY_STRING) ? BYTES : OTHER;
  }

  /** Whether the column is known to hold only nulls, so that it fits any family. */
  public static boolean isEmpty(Column column) {
    return column.is(TextForm.Kind.EMPTY) || column.type().is(LogicalTypeRoot.NULL);
  }

  /**
   * Refuses a column whose values are of none of these families.
   *
   * @param action completes "cannot ... COLUMN"
   * @param wanted what the families hold, as in "times or numbers"
   */
  public static void require(ColumnRef ref, String action, String wanted, TypeFamily... families) {
    if (!isEmpty(ref.column()) && !List.of(families).contains(of(ref.column()))) {
      TextForm form = ref.column().text();
      throw new UserException("cannot %s %s: it does not hold %s".formatted(action, ref, wanted))
          .hint(
              form != null && !form.whyText().isEmpty()
                  ? "it is text, since " + form.whyText() + "\n  " + form.advice()
                  : "name another column, or give this one a type with --type or a CAST in select");
    }
  }

  /** The columns that have a say in a common type: all but those without a value. */
  static List<ColumnRef> deciding(List<ColumnRef> columns) {
    List<ColumnRef> filled = columns.stream().filter(ref -> !isEmpty(ref.column())).toList();
    return filled.isEmpty() ? columns.subList(0, 1) : filled;
  }

  /**
   * The family in which columns meet. Untyped columns that differ meet as text; a declared type
   * never gives way.
   *
   * @param action "compare" or "combine", for the refusal
   * @param meet whether two nested or other types go together
   */
  static TypeFamily common(
      List<ColumnRef> columns,
      String action,
      BiPredicate<LogicalType, LogicalType> meet,
      @Nullable ZoneId zone) {
    List<ColumnRef> deciding = deciding(columns);
    ColumnRef lead =
        deciding.stream()
            .filter(ref -> isDeclared(ref.column()))
            .findFirst()
            .orElse(deciding.get(0));
    TypeFamily family = of(lead.column());
    for (ColumnRef other : deciding) {
      boolean same =
          of(other.column()) == family
              && (family != OTHER || meet.test(lead.column().type(), other.column().type()));
      if (!same && !isDeclared(lead.column())) {
        return TEXT;
      }
      if (!same && (family != TEXT || isDeclared(other.column()))) {
        throw mismatch(action, lead, other);
      }
    }
    if (family == TIME && zone == null) {
      List<ColumnRef> finite =
          deciding.stream().filter(ref -> !ref.column().is(TextForm.Kind.INFINITE)).toList();
      for (ColumnRef other : finite) {
        if (Times.isZoned(other.column().type()) != Times.isZoned(finite.get(0).column().type())) {
          throw new UserException(
                  "cannot %s %s with %s: only one has a time zone"
                      .formatted(action, finite.get(0), other))
              .hint(
                  "say where the zoneless times are with --timezone, as in --timezone Europe/London");
        }
      }
    }
    return family;
  }

  /** The refusal of two columns whose values do not meet. */
  public static UserException mismatch(String action, ColumnRef one, ColumnRef other) {
    UserException refusal = new UserException("cannot %s %s with %s".formatted(action, one, other));
    TextForm form = other.column().text();
    if (form != null && !form.whyText().isEmpty()) {
      return refusal
          .hint("the second is text, since " + form.whyText())
          .hint(form.advice() + "; or give both the type STRING with --type");
    }
    refusal = refusal.hint("give them one type, with --type or a CAST in select");
    return EnumSet.of(of(one.column()), of(other.column())).equals(EnumSet.of(NUMBER, TIME))
        ? refusal.hint(
            "numbers that count from 1970 are times with --time-format epoch, in a column that is used or declared as a time")
        : refusal;
  }

  private static boolean isDeclared(Column column) {
    return column.text() == null || column.is(TextForm.Kind.DECLARED);
  }

  static boolean sameShape(LogicalType a, LogicalType b) {
    return a.asSummaryString()
        .replace(" NOT NULL", "")
        .equals(b.asSummaryString().replace(" NOT NULL", ""));
  }
}
