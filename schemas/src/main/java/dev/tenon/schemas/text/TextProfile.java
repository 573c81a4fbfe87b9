package dev.tenon.schemas.text;

import static java.util.Objects.requireNonNull;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.TimeFormat;
import dev.tenon.schemas.UserException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/**
 * Finds the type that fits every value of a text column. Parts of a file may be profiled apart and
 * merged. Each value comes with a number that says where it is, earlier values having smaller ones.
 */
public final class TextProfile implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Up to this many strays are few, if they are the lesser part. Past it, the scan may stop. */
  private static final int FEW = 10;

  /** More strays are still few if at least this many values were seen for each. */
  private static final int VALUES_FOR_A_STRAY = 20;

  private final TextHints hints;
  private final NumberEvidence withPoint = new NumberEvidence(false);
  private final NumberEvidence withComma = new NumberEvidence(true);
  private final TimeEvidence[] times;
  private @Nullable SampleValue first;
  private @Nullable SampleValue marker;
  private @Nullable SampleValue eitherMark;
  private @Nullable SampleValue eitherOrder;
  private boolean booleans = true;
  private final EpochEvidence epochs = new EpochEvidence();
  private long values;

  /** The values that made the column text, and those after them that are no number or time. */
  private long strays;

  private long lastAt = -1;
  private String lastStray = "";

  public TextProfile(TextHints hints) {
    this.hints = hints;
    this.times = hints.timeFormats().stream().map(TimeEvidence::new).toArray(TimeEvidence[]::new);
  }

  /** Adds a field that is not null. */
  public void add(CharSequence text, long at) {
    if (isText()) {
      addToText(text, at, true);
      return;
    }
    long integer = NumberText.plainInteger(text);
    if (integer != NumberText.NOT_PLAIN) {
      int digits = text.length() - (integer < 0 ? 1 : 0);
      withPoint.addInteger(integer, digits);
      withComma.addInteger(integer, digits);
      epochs.add(integer, at);
      booleans = false;
    } else if (TextParser.isNullMarker(text)) {
      marker = marker != null ? marker : SampleValue.of(text, at);
      booleans &= text.toString().isBlank();
      return;
    } else {
      BigDecimal pointed = withPoint.add(text, at);
      BigDecimal commaed = withComma.add(text, at);
      if (pointed != null && !epochs.isRuledOut()) {
        epochs.add(pointed.longValue(), at);
      }
      if (eitherMark == null
          && pointed != null
          && commaed != null
          && pointed.compareTo(commaed) != 0) {
        eitherMark = SampleValue.of(text, at);
      }
      booleans = booleans && TextParser.truth(text) != null;
    }
    addAsTime(text, at);
  }

  /** Adds a value that the file's syntax makes a string, as JSON's quotes do. It may be a time. */
  public void addString(CharSequence text, long at) {
    if (isText()) {
      addToText(text, at, false);
      return;
    }
    if (Epochs.isFormat(hints.timeFormat()) && NumberText.exact(text, false) != null) {
      // Counts of nanoseconds are often quoted, since JavaScript's numbers do not hold them.
      add(text, at);
      return;
    }
    if (withPoint.misfit == null || withComma.misfit == null) {
      withPoint.misfit = SampleValue.of(text, at);
      withComma.misfit = withPoint.misfit;
    }
    booleans = false;
    if (TextParser.isNullMarker(text)) {
      marker = marker != null ? marker : SampleValue.of(text, at);
    } else {
      addAsTime(text, at);
    }
  }

  private void addAsTime(CharSequence text, long at) {
    first = first != null ? first : SampleValue.of(text, at);
    WrittenTime iso = times[0].format.pattern() == null ? IsoTime.parse(text) : null;
    WrittenTime other = null;
    for (TimeEvidence reading : times) {
      if (reading.misfit == null) {
        WrittenTime time = iso != null ? iso : TimeText.parse(text, reading.format);
        reading.add(time, text, at);
        if (iso == null
            && eitherOrder == null
            && time != null
            && other != null
            && !time.equals(other)) {
          eitherOrder = SampleValue.of(text, at);
        }
        other = time;
      }
    }
    values++;
    lastAt = at;
    if (isText()) {
      strays++;
      lastStray = text.toString();
    }
  }

  private void addToText(CharSequence text, long at, boolean mayBeNumber) {
    if (!isSettled() && !TextParser.isNullMarker(text)) {
      boolean number =
          mayBeNumber
              && !NumberText.hasLeadingZero(text)
              && (NumberText.exact(text, false) != null || NumberText.exact(text, true) != null);
      values++;
      lastAt = at;
      if (!number
          && Arrays.stream(times).allMatch(time -> TimeText.parse(text, time.format) == null)) {
        strays++;
      }
    }
  }

  /** Whether no later value can change what is said of the column, so that reading can stop. */
  public boolean isSettled() {
    return strays > FEW;
  }

  private boolean isText() {
    return !booleans
        && first != null
        && withPoint.misfit != null
        && withComma.misfit != null
        && times[0].misfit != null
        && times[times.length - 1].misfit != null;
  }

  /** Adds what another part of the same column showed. */
  public void merge(TextProfile other) {
    withPoint.merge(other.withPoint);
    withComma.merge(other.withComma);
    for (int i = 0; i < times.length; i++) {
      times[i].merge(other.times[i]);
    }
    first = SampleValue.earlier(first, other.first);
    marker = SampleValue.earlier(marker, other.marker);
    eitherMark = SampleValue.earlier(eitherMark, other.eitherMark);
    eitherOrder = SampleValue.earlier(eitherOrder, other.eitherOrder);
    booleans &= other.booleans;
    epochs.merge(other.epochs);
    values += other.values;
    strays += other.strays;
    lastStray = other.lastAt > lastAt ? other.lastStray : lastStray;
    lastAt = Math.max(lastAt, other.lastAt);
  }

  /** Whether a few values keep the column from being numbers or times. */
  public boolean hasFewStrays() {
    boolean truths = first != null && first.value().matches("(?i).(true|false).");
    return strays > 0 && !truths && values > strays * (isSettled() ? VALUES_FOR_A_STRAY : 2);
  }

  boolean allowsDecimalComma() {
    return withComma.misfit == null;
  }

  TextProfile copy() {
    TextProfile copy = new TextProfile(hints);
    copy.merge(this);
    return copy;
  }

  public EpochEvidence epochs() {
    return epochs;
  }

  /** Whether the dates read well both with the day and with the month first, and differ. */
  public boolean isOrderOpen() {
    return eitherOrder != null && readsInEachOrder();
  }

  /** Whether the day comes first, if the values show it. */
  public @Nullable Boolean dayFirst() {
    boolean dayFirst = times[times.length - 1].misfit == null;
    return dayFirst == (times[0].misfit == null) ? null : (Boolean) dayFirst;
  }

  /** With an open order settled by what is known from elsewhere. */
  public TextProfile assumingDayFirst(boolean dayFirst) {
    TextProfile settled = copy();
    settled.times[dayFirst ? 0 : 1].misfit = eitherOrder;
    return settled;
  }

  /**
   * The column that the values make. Values that could be read in two ways are refused.
   *
   * @param placeOf turns a value's number into {@code file:line}; called once at the most
   */
  public Column column(String name, LongFunction<String> placeOf) {
    if (first == null) {
      return marker == null
          ? new Column(name, VarCharType.STRING_TYPE, TextForm.of(TextForm.Kind.EMPTY))
          : text(name, marker, placeOf);
    }
    if (booleans) {
      return new Column(name, new BooleanType(), TextForm.of(TextForm.Kind.INFERRED));
    }
    TimeEvidence time = settleOrder(name, placeOf);
    if (time.misfit == null && time.isEndless()) {
      // PostgreSQL and DuckDB spell a time so, and a number Infinity or inf.
      if (first.value().contains("infinity")) {
        return new Column(name, time.type(), TextForm.of(TextForm.Kind.INFINITE));
      }
    } else if (time.misfit == null) {
      if (time.zoned != null && time.zoneless != null && hints.zone() == null) {
        throw new UserException(
                "column %s has times with a zone, such as %s, and without, such as %s"
                    .formatted(
                        UserException.quote(name), time.zoned.value(), time.zoneless.value()))
            .hint("say where the zoneless ones are with --timezone")
            .at(placeOf.apply(Math.max(time.zoned.at(), time.zoneless.at())));
      }
      return new Column(
          name,
          time.type(),
          new TextForm(
              TextForm.Kind.INFERRED,
              false,
              time.format,
              "",
              times.length > 1 && readsInEachOrder(),
              "",
              null));
    }
    NumberEvidence number = settleMark(name, placeOf);
    if (number.fits() && time.misfit != null && Epochs.isFormat(time.format.pattern())) {
      throw Column.unread(name)
          .blame(Epochs.misfit(time.misfit.value(), requireNonNull(time.format.pattern())))
          .at(placeOf.apply(time.misfit.at()));
    }
    if (number.fits()) {
      return new Column(
          name,
          number.type(),
          new TextForm(
              TextForm.Kind.INFERRED,
              number.decimalComma,
              TimeFormat.YEAR_FIRST,
              "",
              withPoint.fits() && withComma.fits() && eitherMark == null,
              "",
              null));
    }
    // The reading that held longest is the one that the user meant.
    SampleValue why =
        number.misfit != null && (time.misfit == null || number.misfit.at() > time.misfit.at())
            ? number.misfit
            : requireNonNull(time.misfit);
    Column text = text(name, why, placeOf);
    Column byValue = strays == 1 && why.at() == lastAt ? butForLast(name) : null;
    return byValue == null
        ? text
        : new Column(
            name,
            text.type(),
            requireNonNull(text.text()).withTotal(new TextForm.Total(lastStray, byValue)));
  }

  /** The numbers or times above the last value, if they are such and read in one way. */
  private @Nullable Column butForLast(String name) {
    if (values == 1) {
      return null;
    }
    TextProfile above = copy();
    above.strays = 0;
    for (NumberEvidence number : List.of(above.withPoint, above.withComma)) {
      number.misfit = SampleValue.before(number.misfit, lastAt);
    }
    for (TimeEvidence time : above.times) {
      time.misfit = SampleValue.before(time.misfit, lastAt);
    }
    Column column;
    try {
      column = above.column(name, at -> "");
    } catch (UserException ambiguous) {
      return null;
    }
    return column.is(TextForm.Kind.INFERRED)
        ? new Column(
            name,
            column.type(),
            requireNonNull(column.text()).withTotal(new TextForm.Total(lastStray, null)))
        : null;
  }

  /** Like {@link #column}, but times that could be read in two ways stay text. */
  public Column columnWhereClear(String name, LongFunction<String> placeOf) {
    if (eitherOrder != null && readsInEachOrder()) {
      return text(name, eitherOrder.noting("which needs --time-format"), placeOf);
    }
    for (TimeEvidence reading : times) {
      if (reading.misfit == null
          && reading.zoned != null
          && reading.zoneless != null
          && hints.zone() == null) {
        return text(name, reading.zoneless.noting("which needs --timezone"), placeOf);
      }
    }
    return column(name, placeOf);
  }

  /**
   * The column with a type that the user declared. The values only settle how it is spelt; one that
   * does not fit is refused when it is read.
   */
  public Column declared(String name, LogicalType type, LongFunction<String> placeOf) {
    boolean comma = withComma.fits() && !withPoint.fits();
    if (withPoint.fits() && withComma.fits()) {
      // In 1,234 the mark separates thousands if the type is whole, and a fraction if it is not.
      boolean whole =
          type.is(LogicalTypeFamily.INTEGER_NUMERIC)
              || (type instanceof DecimalType decimal && decimal.getScale() == 0);
      // But 1.000 is one, unless the file is of the kind that has decimal commas.
      comma =
          withComma.whole() == whole
              && withPoint.whole() != whole
              && (!whole || hints.punctuation().semicolons());
    } else if (withPoint.misfit != null && withComma.misfit != null) {
      comma = withComma.misfit.at() > withPoint.misfit.at();
    }
    TimeFormat format =
        type.is(LogicalTypeFamily.DATETIME)
            ? settleOrder(name, placeOf).format
            : TimeFormat.YEAR_FIRST;
    return new Column(name, type, TextForm.declared(type, comma, format));
  }

  private boolean readsInEachOrder() {
    return Arrays.stream(times).allMatch(reading -> reading.misfit == null);
  }

  private TimeEvidence settleOrder(String name, LongFunction<String> placeOf) {
    TimeEvidence a = times[0];
    TimeEvidence b = times[times.length - 1];
    if (eitherOrder != null && readsInEachOrder()) {
      throw new UserException(
              "%s in column %s could be day-first or month-first, and no other value settles it"
                  .formatted(eitherOrder.value(), UserException.quote(name)))
          .hint("say which with --time-format day-first or month-first, or give a pattern")
          .at(placeOf.apply(eitherOrder.at()));
    }
    return a.misfit != null && (b.misfit == null || b.misfit.at() > a.misfit.at()) ? b : a;
  }

  private NumberEvidence settleMark(String name, LongFunction<String> placeOf) {
    if (withPoint.fits() && withComma.fits() && eitherMark != null) {
      Boolean comma = hints.punctuation().prefersComma(withPoint.whole());
      if (comma != null) {
        return comma ? withComma : withPoint;
      }
      throw new UserException(
              "the mark in %s in column %s could separate thousands or a fraction"
                  .formatted(eitherMark.value(), UserException.quote(name)))
          .hint(
              "say which with --type %s or --type %s"
                  .formatted(
                      UserException.shellWord(name + "=BIGINT"),
                      UserException.shellWord(name + "=DOUBLE")))
          .at(placeOf.apply(eitherMark.at()));
    }
    return withPoint.misfit != null
            && (withComma.misfit == null || withComma.misfit.at() > withPoint.misfit.at())
        ? withComma
        : withPoint;
  }

  private static Column text(String name, SampleValue why, LongFunction<String> placeOf) {
    String reason = placeOf.apply(why.at()) + " holds " + why.value();
    return new Column(
        name,
        VarCharType.STRING_TYPE,
        new TextForm(TextForm.Kind.TEXT, false, TimeFormat.YEAR_FIRST, reason)
            .withAdvice("correct the value, or describe it with --null or --time-format"));
  }
}
