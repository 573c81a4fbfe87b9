package dev.tenon.jobs.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeaderTest {
  private Folder folder;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    folder = new Folder(directory);
  }

  private String read(String text) throws IOException {
    return folder.read(folder.write("t.csv", text));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1,1,5\n2,2,6\n",
        "VOD,70.5\nBP,471\n",
        "2024-03-04 09:30:00,VOD\n2024-03-04 09:31:00,BP\n",
        "VOD,2000,70.5\nBP,300,471\n",
        "2021,2022\n1,2\n",
        "1709510400000,61.5\n",
        "a;1,5\nb;2,5\n",
        "x,1\ny,N/A\nz,3\n"
      })
  void refusesAFirstRowOfData(String text) {
    assertThatThrownBy(() -> read(text))
        .hasMessageContainingAll("t.csv:1", "--no-header", "--names", "--header");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "country,2021,2022\nPeru,1,2\n",
        "ric,2024-01-02,2024-01-03\nVOD,1,2\n",
        "ric,09:30\nVOD,1\n",
        "id,1\n7,yes\n",
        "country,2021\n"
      })
  void takesYearsAndDatesAboveOtherValuesForNames(String text) throws IOException {
    assertThat(read(text)).isEqualTo(text);
  }

  @Test
  void numbersTheColumnsOfAFileWithoutAHeader() throws IOException {
    folder.flags("--no-header");
    folder.pieceBytes = 4;
    assertThat(read("\ufeff1,5;2,5\n3,5;4,5\n"))
        .isEqualTo("column_1,column_2\n\"1,5\",\"2,5\"\n\"3,5\",\"4,5\"\n");
    assertThat(read("# from a vendor\n1,\n2,\n")).isEqualTo("column_1,column_2\n1,\n2,\n");
  }

  @Test
  void namesFitTheRowsAndAreNotReadAsOne() throws IOException {
    folder.flags("--names ts,px");
    folder.write("days/1.csv", "1,5\n");
    folder.write("days/2.csv", "TS,px\n2,6\n");
    assertThat(folder.read("days")).isEqualTo("ts,px\n1,5\n2,6\n");
    assertThatThrownBy(() -> read("1,5,x\n"))
        .hasMessageContaining("t.csv:1: the rows have 3 fields, but 2 names");
  }

  @Test
  void namesRowsOfUnitsAndSkipsThemWhenTold() throws IOException {
    String text = "Price,Close\nTicker,VOD\nDate,\n2024-01-02,70.5\n2024-01-03,71\n";
    assertThat(read(text)).isEqualTo(text);
    assertThat(folder.err.toString(UTF_8)).contains("t.csv:2", "\"Ticker,VOD\"", "--header-rows 3");
    folder.flags("--header-rows 3");
    assertThat(read(text)).isEqualTo("Price,Close\n2024-01-02,70.5\n2024-01-03,71\n");
  }

  @Test
  void takesNoRowWithMissingValuesForUnits() throws IOException {
    read("name,px\nfirst,n/a\nsecond,\nthird,5\n");
    assertThat(folder.err.toString(UTF_8)).isEmpty();
  }
}
