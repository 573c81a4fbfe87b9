package dev.tenon.jobs.file.workbook;

import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.ValuePrinter;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.dhatim.fastexcel.reader.Cell;
import org.jspecify.annotations.Nullable;

/** Turns a cell into text that reads as its value, and text into what a cell can hold. */
final class CellText {
  /**
   * How the format spells a character that XML cannot hold, or an underscore that looks like one.
   */
  private static final Pattern ESCAPE = Pattern.compile("_x([0-9A-Fa-f]{4})_");

  private static final Pattern TO_ESCAPE =
      Pattern.compile("[\\x00-\\x08\\x0b-\\x1f\\ufffe\\uffff]|_(?=x[0-9A-Fa-f]{4}_)");

  /** The parts of a number format that say nothing about dates: literals, colours and locales. */
  private static final Pattern LITERAL =
      Pattern.compile("\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+\\])[^\\]]*\\]|general|am/pm|a/p");

  private static final int DAY_MILLIS = 86_400_000;
  private static final int LAST_DAY = 2_958_465;

  /** What a number format shows. */
  private enum Shows {
    NUMBER,
    DATE,
    TIMESTAMP,
    CLOCK,
    ELAPSED
  }

  private final Map<Integer, Shows> formats = new HashMap<>();

  /** Empty for an empty cell. */
  String of(@Nullable Cell cell) {
    if (cell != null && cell.getFormula() != null && cell.getRawValue() == null) {
      throw new UserException("cell " + cell.getAddress() + " has a formula, but not its value")
          .hint("open and save the workbook in a spreadsheet program");
    }
    Object value = cell == null ? null : cell.getValue();
    if (cell != null && value instanceof BigDecimal number) {
      Integer id = cell.getDataFormatId();
      return number(
          cell,
          number,
          id == null
              ? Shows.NUMBER
              : formats.computeIfAbsent(id, unknown -> shows(id, cell.getDataFormatString())));
    }
    String text = Objects.toString(value, "");
    return text.contains("_x")
        ? ESCAPE
            .matcher(text)
            .replaceAll(
                code ->
                    Matcher.quoteReplacement(
                        String.valueOf((char) Integer.parseInt(code.group(1), 16))))
        : text;
  }

  static String escaped(String text) {
    return TO_ESCAPE
        .matcher(text)
        .replaceAll(found -> "_x%04X_".formatted((int) found.group().charAt(0)));
  }

  private static Shows shows(int id, @Nullable String code) {
    if (code == null) {
      // The built-in formats of East Asian locales, whose codes a file leaves out.
      return id == 32 || id == 33
          ? Shows.CLOCK
          : (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? Shows.DATE : Shows.NUMBER;
    }
    String letters = LITERAL.matcher(code.toLowerCase(Locale.ROOT)).replaceAll("");
    boolean clock = letters.contains("h") || letters.contains("s");
    boolean date =
        letters.contains("y") || letters.contains("d") || (letters.contains("m") && !clock);
    if (letters.contains("[")) {
      return Shows.ELAPSED;
    }
    return date ? (clock ? Shows.TIMESTAMP : Shows.DATE) : clock ? Shows.CLOCK : Shows.NUMBER;
  }

  private static String number(Cell cell, BigDecimal number, Shows shows) {
    double days = number.doubleValue();
    if (shows == Shows.NUMBER || days < 0 || days >= LAST_DAY + 1) {
      BigDecimal digits = number.stripTrailingZeros();
      // A fraction is a double, which files spell with up to 17 digits: 70.099999999999994.
      return digits.scale() <= 0 && digits.precision() - digits.scale() <= DecimalType.MAX_PRECISION
          ? digits.toPlainString()
          : ValuePrinter.print(days, new DoubleType());
    }
    long millis = Math.round(days * DAY_MILLIS);
    if (shows == Shows.ELAPSED || (millis < DAY_MILLIS && shows != Shows.DATE)) {
      String clock = ValuePrinter.print((int) (millis % DAY_MILLIS), new TimeType(3));
      return millis < DAY_MILLIS ? clock : millis / (DAY_MILLIS / 24) + clock.substring(2);
    }
    TimestampData time = TimestampData.fromLocalDateTime(cell.asDate());
    Object day = shows == Shows.DATE ? Times.exactly(time, new DateType()) : null;
    return day != null
        ? ValuePrinter.print(day, new DateType())
        : ValuePrinter.print(time, new TimestampType(3));
  }
}
