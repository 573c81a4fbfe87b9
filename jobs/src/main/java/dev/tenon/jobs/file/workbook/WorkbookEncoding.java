package dev.tenon.jobs.file.workbook;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.ValuePrinter;
import dev.tenon.schemas.values.ValueReader;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.dhatim.fastexcel.RichText;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;

/**
 * Writes one sheet. A value that a cell's number or date would change is written as text, and text
 * is never a formula.
 */
record WorkbookEncoding(TableSchema table) implements Encoding.Single {
  private static final int CELL_CHARACTERS = 32_767;
  private static final int NUMBER_DIGITS = 15;
  private static final int CELLS_BETWEEN_FLUSHES = 1 << 16;
  private static final double DAY_MILLIS = 86_400_000;

  /** The number of 1970-01-01 among a spreadsheet's days. */
  private static final int DAY_OF_1970 = 25_569;

  /** Spreadsheets disagree about the days before March 1900. */
  private static final int FIRST_DAY = 61;

  WorkbookEncoding {
    if (table.width() > Worksheet.MAX_COLS) {
      throw tooLarge(Worksheet.MAX_COLS, "columns");
    }
  }

  private static UserException tooLarge(int limit, String what) {
    return new UserException(
            String.format(
                Locale.ROOT, "the table is too large for a sheet, which holds %,d %s", limit, what))
        .hint("write CSV, Parquet or Arrow");
  }

  @Override
  public void checkRows(long count) {
    if (count >= Worksheet.MAX_ROWS) {
      throw tooLarge(Worksheet.MAX_ROWS - 1, "rows below its header");
    }
  }

  @Override
  public Encoding.Writer open(OutputStream out) {
    Workbook workbook = new Workbook(out, "Tenon", null);
    Worksheet sheet = workbook.newWorksheet("Sheet1");
    List<ValueReader> values = new ArrayList<>();
    for (Column column : table.columns()) {
      text(sheet, 0, values.size(), column.name());
      if (column.type().is(LogicalTypeFamily.DATETIME)) {
        sheet.width(values.size(), column.type().is(LogicalTypeFamily.TIMESTAMP) ? 25 : 13);
      }
      values.add(new ValueReader(table, values.size()));
    }
    return new Encoding.Writer() {
      private int row;

      @Override
      public void write(Block block) throws IOException {
        checkRows((long) row + block.rowCount());
        for (Block.Cursor rows = block.cursor(); rows.next(); ) {
          row++;
          for (int i = 0; i < values.size(); i++) {
            Object value = values.get(i).read(rows.row());
            if (value != null && !typed(sheet, row, i, value)) {
              text(sheet, row, i, ValuePrinter.print(value, table.column(i).type()));
            }
          }
          if (row % (1 + CELLS_BETWEEN_FLUSHES / table.width()) == 0) {
            sheet.flush();
          }
        }
      }

      @Override
      public void close() throws IOException {
        try (out) {
          workbook.finish();
        }
      }
    };
  }

  /** Returns false if no cell of a type holds the value. */
  private boolean typed(Worksheet sheet, int row, int column, Object value) {
    LogicalType type = table.column(column).type();
    if (value instanceof Boolean truth) {
      sheet.value(row, column, truth);
      return true;
    }
    if (type.is(LogicalTypeFamily.DATETIME)) {
      return time(sheet, row, column, Times.timestamp(value, type));
    }
    if (!type.is(LogicalTypeFamily.NUMERIC)
        || (value instanceof Number number && !Double.isFinite(number.doubleValue()))) {
      return false;
    }
    BigDecimal number = new BigDecimal(ValuePrinter.print(value, type));
    if (type.is(LogicalTypeFamily.EXACT_NUMERIC)
        && number.stripTrailingZeros().precision() > NUMBER_DIGITS) {
      return false;
    }
    sheet.value(row, column, number);
    return true;
  }

  /** A cell has no zone, and nothing finer than a millisecond. */
  private boolean time(Worksheet sheet, int row, int column, TimestampData time) {
    LogicalType type = table.column(column).type();
    boolean clock = type.is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE);
    double days = (double) time.getMillisecond() / DAY_MILLIS + (clock ? 0 : DAY_OF_1970);
    if (Times.isZoned(type)
        || Times.isInfinite(time)
        || time.getNanoOfMillisecond() != 0
        || (!clock && days < FIRST_DAY)) {
      return false;
    }
    String seconds = time.getMillisecond() % 1000 == 0 ? "hh:mm:ss" : "hh:mm:ss.000";
    sheet.value(row, column, days);
    sheet
        .style(row, column)
        .format(
            clock
                ? seconds
                : type.is(LogicalTypeRoot.DATE) ? "yyyy-mm-dd" : "yyyy-mm-dd " + seconds)
        .set();
    return true;
  }

  private void text(Worksheet sheet, int row, int column, String text) {
    if (text.length() > CELL_CHARACTERS) {
      throw table
          .column(column)
          .blame(
              new UserException(
                      String.format(
                          Locale.ROOT,
                          "row %d is too long for a cell, which holds %,d characters",
                          row,
                          CELL_CHARACTERS))
                  .hint("write CSV, Parquet or Arrow"));
    }
    String escaped = CellText.escaped(text);
    if (escaped.strip().length() == escaped.length()) {
      sheet.inlineString(row, column, escaped);
    } else {
      // Only in this form does the library tell readers to keep outer spaces.
      sheet.inlineString(row, column, RichText.builder().run(escaped).end().build());
    }
  }
}
