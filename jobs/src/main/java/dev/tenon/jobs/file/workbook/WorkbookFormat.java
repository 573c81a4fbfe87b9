package dev.tenon.jobs.file.workbook;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.file.format.Format;
import dev.tenon.jobs.file.format.Part;
import dev.tenon.jobs.file.format.Piece;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.jobs.file.format.TableHead;
import dev.tenon.jobs.file.format.TopRows;
import dev.tenon.jobs.file.format.Zip;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.Punctuation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.dhatim.fastexcel.reader.Sheet;
import org.dhatim.fastexcel.reader.SheetVisibility;

/** One sheet of an {@code .xlsx} file. */
public final class WorkbookFormat implements Format {
  /** About what the XML of a cell takes. */
  private static final int CELL_BYTES = 35;

  @Override
  public Part open(StoredFile file, Opening opening) throws IOException {
    List<Zip.Entry> entries = Zip.entries(file);
    WorkbookLimits.check(file, entries);
    boolean styled = entries.stream().anyMatch(entry -> entry.name().endsWith("styles.xml"));
    try (SheetRows rows = new SheetRows(file, styled)) {
      Sheet sheet = choose(rows, file, opening);
      List<TopRows.Row> top = top(rows, sheet, file, TopRows.COUNT);
      if (top.isEmpty()) {
        throw new UserException(
            "sheet %s of %s is empty"
                .formatted(UserException.quote(sheet.getName()), file.label()));
      }
      if (rows.seemsUncalculated()) {
        opening
            .warnings()
            .accept(
                file.label()
                    + " has formulas without values, which are read as null\n  open and save the workbook in a spreadsheet program");
      }
      int margin =
          top.stream().mapToInt(row -> filled(row).min().orElseThrow()).min().orElseThrow();
      // A number in a cell has a point, as among commas, but text may have been typed otherwise.
      Punctuation marks = new Punctuation(',', false, false);
      for (TopRows.Row row : top) {
        for (String text : row.fields()) {
          marks = marks.with(text);
        }
      }
      TableHead head = TableHead.of(squared(top, margin), opening, row -> file.label() + ":" + row);
      long headerEnd = head.rowsAbove() == 0 ? 0 : top.get(head.rowsAbove() - 1).line();
      long cells = entries.stream().mapToLong(Zip.Entry::size).max().orElseThrow() / CELL_BYTES;
      return new SheetPart(
          TableSchema.of(file.label(), head.names().stream().map(Column::unread).toList()),
          new BatchTable.Size(cells / head.names().size(), cells * Long.BYTES),
          Map.of("sheet", sheet.getName()),
          marks,
          new SheetPiece(
              file, styled, sheet.getIndex(), headerEnd, margin, head, opening.options().nulls()));
    }
  }

  /** The sheet that the user named, or else the first that is visible and not empty. */
  private static Sheet choose(SheetRows rows, StoredFile file, Opening opening) throws IOException {
    String name = opening.options().sheet();
    if (name != null) {
      return rows.sheets().stream()
          .filter(sheet -> TableSchema.alike(sheet.getName(), name))
          .min(Comparator.comparing(sheet -> !sheet.getName().equals(name)))
          .orElseThrow(
              () ->
                  new UserException(file.label() + " has no sheet " + UserException.quote(name))
                      .hint(
                          "its sheets are "
                              + Choices.offer(
                                  name, rows.sheets().stream().map(Sheet::getName).toList())));
    }
    List<Sheet> filled = new ArrayList<>();
    for (Sheet sheet : rows.sheets()) {
      if (sheet.getVisibility() == SheetVisibility.VISIBLE
          && !top(rows, sheet, file, 1).isEmpty()) {
        filled.add(sheet);
      }
    }
    if (filled.isEmpty()) {
      throw new UserException(file.label() + " is empty: no visible sheet has a value");
    }
    if (filled.size() > 1) {
      opening
          .warnings()
          .accept(
              "only sheet %s of %s is read\n  choose another with --sheet: %s"
                  .formatted(
                      UserException.quote(filled.get(0).getName()),
                      file.label(),
                      filled.stream()
                          .skip(1)
                          .map(sheet -> UserException.quote(sheet.getName()))
                          .collect(Collectors.joining(", "))));
    }
    return filled.get(0);
  }

  private static List<TopRows.Row> top(SheetRows rows, Sheet sheet, StoredFile file, int count)
      throws IOException {
    rows.start(sheet.getIndex());
    List<TopRows.Row> top = new ArrayList<>();
    long previous = 0;
    try {
      for (List<String> cells; top.size() < count && (cells = rows.next()) != null; ) {
        if (!cells.stream().allMatch(String::isBlank)) {
          top.add(new TopRows.Row(cells, rows.number(), 0, rows.number() > previous + 1, false));
          previous = rows.number();
        }
      }
    } catch (UserException e) {
      throw e.at(file.label() + ":" + rows.number());
    }
    return top;
  }

  private static IntStream filled(TopRows.Row row) {
    return IntStream.range(0, row.width()).filter(i -> !row.fields().get(i).isBlank());
  }

  /**
   * Without the empty columns around the table, and with every row as wide, as in a saved CSV file.
   */
  private static TopRows squared(List<TopRows.Row> top, int margin) {
    int end = 1 + top.stream().flatMapToInt(WorkbookFormat::filled).max().orElseThrow();
    return new TopRows(
        top.stream()
            .map(
                row ->
                    new TopRows.Row(
                        IntStream.range(margin, end)
                            .mapToObj(i -> i < row.width() ? row.fields().get(i) : "")
                            .toList(),
                        row.line(),
                        row.end(),
                        row.afterGap(),
                        false))
            .toList());
  }

  @Override
  public Encoding encoding(TableSchema table) {
    return new WorkbookEncoding(table);
  }

  private record SheetPart(
      TableSchema schema,
      BatchTable.Size size,
      Map<String, String> metadata,
      Punctuation punctuation,
      Piece piece)
      implements Part {

    @Override
    public List<Piece> pieces(RangeFilter filter) {
      return List.of(piece);
    }
  }
}
