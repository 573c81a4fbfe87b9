package dev.tenon.jobs.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.file.options.FileFormat;
import dev.tenon.schemas.Limits;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkbookTest {
  private Folder folder;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    folder = new Folder(directory);
  }

  private String workbook(Consumer<Workbook> content) throws IOException {
    try (OutputStream out = Files.newOutputStream(folder.path.resolve("t.xlsx"));
        Workbook workbook = new Workbook(out, "test", null)) {
      content.accept(workbook);
    }
    return "t.xlsx";
  }

  private static void row(Worksheet sheet, int row, int column, String... texts) {
    for (int i = 0; i < texts.length; i++) {
      sheet.value(row, column + i, texts[i]);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      7.0                | General            | 7
      70.099999999999994 | 0.00               | 70.1
      1.5E+17            | General            | 150000000000000000
      0.05               | 0%                 | 0.05
      45355              | dd/mm/yy           | 2024-03-04
      45355              | [$-409]d-mmm;@     | 2024-03-04
      45355.395833333336 | dd/mm/yy           | 2024-03-04T09:30:00
      45355              | m/d/yy h:mm AM/PM  | 2024-03-04T00:00:00
      0.395833333333333  | h:mm               | 09:30:00
      1.5                | [h]:mm             | 36:00:00
      45355              | [Red]0 "days"      | 45355
      """)
  void readsANumberAsItsFormatMeansIt(BigDecimal number, String format, String text)
      throws IOException {
    String name =
        workbook(
            book -> {
              Worksheet sheet = book.newWorksheet("s");
              row(sheet, 0, 0, "v");
              sheet.value(1, 0, number);
              sheet.style(1, 0).format(format).set();
            });
    assertThat(folder.read(name)).isEqualTo("v\n" + text + "\n");
  }

  @Test
  void findsTheTableUnderATitleOnTheFirstSheetWithValues() throws IOException {
    String name =
        workbook(
            book -> {
              book.newWorksheet("Empty");
              Worksheet prices = book.newWorksheet("Prices");
              row(prices, 0, 1, "Closing prices");
              row(prices, 2, 1, "ric", "px");
              row(prices, 3, 1, "VOD", "#N/A");
              row(prices, 6, 1, "BP", "4");
              row(book.newWorksheet("Notes"), 0, 0, "by");
            });
    assertThat(folder.read(folder.table(name), FileFormat.JSONL))
        .isEqualTo("{\"ric\":\"VOD\",\"px\":null}\n{\"ric\":\"BP\",\"px\":4}\n");
    assertThat(folder.err.toString(UTF_8))
        .contains("t.xlsx:3 is taken as the header", "--sheet: \"Notes\"");
    folder.flags("--sheet notes");
    assertThat(folder.read(name)).isEqualTo("by\n");
    folder.flags("--sheet Price");
    assertThatThrownBy(() -> folder.read(name))
        .hasMessageContainingAll("no sheet \"Price\"", "Prices");
    folder.flags("--type ric=INT");
    assertThatThrownBy(() -> folder.read(name)).hasMessageStartingWith("t.xlsx:4: ");
  }

  @Test
  void refusesAFormulaThatWasNeverCalculated() throws IOException {
    String name =
        workbook(
            book -> {
              Worksheet sheet = book.newWorksheet("s");
              row(sheet, 0, 0, "v");
              sheet.formula(1, 0, "1+1");
            });
    assertThatThrownBy(() -> folder.read(name))
        .hasMessageContainingAll("t.xlsx:2", "A2", "formula");
  }

  @Test
  void writesWhatACellWouldChangeAsTextAndNoFormula() throws Exception {
    String table =
        """
        s,n,px,day,ts,at,clock,yes
        =1+1,9007199254740993,0.1,2024-03-04,2024-03-04T09:30:00.123,2024-03-04T09:30:00Z,09:30:00,true
        " _x0041_\1\r",7,NaN,1899-01-01,2024-03-04T09:30:00.000000001,infinity,,false
        """;
    folder.copy(folder.write("t.csv", table), "t.xlsx");
    assertThat(folder.read("t.xlsx")).isEqualTo(table);
    try (ReadableWorkbook book = new ReadableWorkbook(folder.path.resolve("t.xlsx").toFile())) {
      assertThat(
              book.getFirstSheet().read().stream()
                  .skip(1)
                  .map(
                      row ->
                          row.stream()
                              .map(
                                  cell ->
                                      cell == null ? "-" : cell.getType().name().substring(0, 1))
                              .collect(Collectors.joining())))
          .containsExactly("SSNNNSNB", "SNSSSS-B");
    }
  }

  @Test
  void refusesATableThatIsTooLargeForASheet() throws IOException {
    folder.write("long.csv", "n\n" + "a\n".repeat(1 << 20));
    folder.write("cell.csv", "n\n" + "a".repeat(1 << 15));
    assertThatThrownBy(() -> folder.copy("long.csv", "t.xlsx"))
        .hasMessageContaining("1,048,575 rows");
    assertThatThrownBy(() -> folder.copy("cell.csv", "t.xlsx"))
        .hasMessageContaining("32,767 characters");
    assertThat(folder.files()).containsExactly("cell.csv", "long.csv");
  }

  @Test
  void refusesARowPastTheLimitBeforeItIsParsed() throws IOException {
    folder.write(
        "t.xlsx",
        Folder.zip(
            "xl/worksheets/sheet1.xml",
            "<sheetData><row r='1'><c><v>" + "1".repeat(Limits.ROW_BYTES + (1 << 17))));
    assertThatThrownBy(() -> folder.read("t.xlsx")).hasMessageContainingAll("t.xlsx", "16 MiB");
    assertThatThrownBy(() -> folder.read(folder.write("t.xlsx", "a,b\n1,2\n")))
        .hasMessageContainingAll("t.xlsx", "another format");
  }

  @Test
  void refusesAMarkInDoubtAmongNumbersTypedAsText() throws IOException {
    String name =
        workbook(
            book -> {
              Worksheet sheet = book.newWorksheet("s");
              row(sheet, 0, 0, "px", "qty");
              row(sheet, 1, 0, "70,5", "1.200");
            });
    assertThatThrownBy(() -> folder.schema(name)).hasMessageContainingAll("t.xlsx:2", "--type");
  }
}
