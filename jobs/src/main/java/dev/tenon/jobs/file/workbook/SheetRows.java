package dev.tenon.jobs.file.workbook;

import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.schemas.Limits;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.dhatim.fastexcel.reader.Cell;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.ReadingOptions;
import org.dhatim.fastexcel.reader.Row;
import org.dhatim.fastexcel.reader.Sheet;
import org.jspecify.annotations.Nullable;

/** Walks the rows of one sheet as they are unpacked. Only the shared strings stay in memory. */
final class SheetRows implements Closeable {
  private final ReadableWorkbook workbook;
  private final CellText cells = new CellText();
  private Iterator<Row> rows = Collections.emptyIterator();
  private long number;
  private boolean formulas;
  private boolean results;

  /**
   * @param styled whether the workbook has styles, which tell dates from numbers
   */
  SheetRows(StoredFile file, boolean styled) throws IOException {
    ReadingOptions options = new ReadingOptions(styled, false);
    Optional<Path> local = file.location().local();
    try (InputStream in = file.open()) {
      workbook =
          local.isPresent()
              ? new ReadableWorkbook(local.get().toFile(), options)
              : new ReadableWorkbook(in, options);
    } catch (RuntimeException e) {
      throw new IOException("it is damaged, or not an Excel workbook", e);
    }
  }

  List<Sheet> sheets() {
    return workbook.getSheets().toList();
  }

  void start(int sheet) throws IOException {
    try {
      rows = sheets().get(sheet).openStream().iterator();
      number = 0;
    } catch (RuntimeException e) {
      throw damaged(e);
    }
  }

  /** The texts of the next row that the file stores, or null after the last. */
  @Nullable List<String> next() throws IOException {
    Row row;
    try {
      row = rows.hasNext() ? rows.next() : null;
    } catch (RuntimeException e) {
      throw damaged(e);
    }
    if (row == null) {
      return null;
    }
    number = Math.max(number + 1, row.getRowNum());
    List<String> texts = new ArrayList<>(row.getCellCount());
    int bytes = 0;
    for (Cell cell : row) {
      String text = cells.of(cell);
      boolean formula = cell != null && cell.getFormula() != null;
      formulas |= formula;
      results |= formula && !text.isEmpty();
      // One shared string may stand in every cell.
      bytes += text.length();
      if (bytes > Limits.ROW_BYTES) {
        throw Limits.rowTooLong();
      }
      texts.add(text);
    }
    return texts;
  }

  /** That of the latest row, as a spreadsheet shows it. */
  long number() {
    return number;
  }

  /** Whether the rows so far had formulas and none had a value, as when a library wrote them. */
  boolean seemsUncalculated() {
    return formulas && !results;
  }

  private IOException damaged(RuntimeException cause) {
    return new IOException(
        "its sheet cannot be read after row " + number + ": " + cause.getMessage(), cause);
  }

  @Override
  public void close() throws IOException {
    workbook.close();
  }
}
