package dev.tenon.jobs.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.file.options.FileFormat;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.schemas.text.Typing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that are not, or do not stay, the table that they seem to be. */
class UnsafeInputsTest {
  private Folder folder;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    folder = new Folder(directory);
  }

  private FileScan opened(String name) {
    FileInput input = folder.open(folder.table(name));
    return new FileScan(
        input, input.schema(column -> Typing.NEVER), SourceFilter.NONE, null, List.of(), "t");
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "jsonl", "parquet", "avro"})
  void refusesAFileThatIsReplacedByOneOfTheSameSizeAndAge(String format) throws Exception {
    folder.copy(folder.write("old.csv", "id\n1\n"), "t." + format);
    folder.copy(folder.write("new.csv", "id\n2\n"), "next." + format);
    Path file = folder.path.resolve("t." + format);
    FileScan scan = opened("t." + format);
    Path next =
        Files.setLastModifiedTime(
            folder.path.resolve("next." + format), Files.getLastModifiedTime(file));
    Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    assertThatThrownBy(() -> folder.read(scan, FileFormat.CSV))
        .hasMessageContainingAll("t." + format, "changed while");
  }

  @Test
  void leavesOutAppendedLinesButRefusesARowThatWasHalfWritten() throws IOException {
    FileScan whole = opened(folder.write("t.csv", "id,px\n1,5\n"));
    folder.write("t.csv", "id,px\n1,5\n2,6");
    assertThat(folder.read(whole, FileFormat.CSV)).isEqualTo("id,px\n1,5\n");
    FileScan half = opened("t.csv");
    folder.write("t.csv", "id,px\n1,5\n2,65\n");
    assertThatThrownBy(() -> folder.read(half, FileFormat.CSV))
        .hasMessageContaining("changed while");
    folder.write("t.csv", "id,px\n10,50\n20,60\n");
    assertThatThrownBy(() -> folder.read(whole, FileFormat.CSV))
        .hasMessageContaining("changed while");
  }

  @Test
  void takesAShortLastRowWithoutALineEndForACutFile() throws IOException {
    assertThatThrownBy(() -> folder.read(folder.write("t.csv", "a,b,c\n1,2,3\n4,\"5\"")))
        .hasMessageContainingAll("t.csv:3", "cut short", "line break");
    assertThat(folder.read(folder.write("t.csv", "a,b,c\n1,2,3\n4,5\n"))).endsWith("\n4,5,\n");
  }

  @ParameterizedTest
  @CsvSource({
    "Delta, _delta_log/0.json, day=mon",
    "Iceberg, metadata/v1.metadata.json, data",
    "Hudi, .hoodie/hoodie.properties, day=mon",
    "Paimon, schema/schema-0, bucket-0"
  })
  void refusesTheDirectoryOfATableFormatHoweverItIsReached(String kind, String log, String inner)
      throws IOException {
    folder.write("lake/t/" + log, "{}");
    String file = folder.write("lake/t/" + inner + "/a.csv", "id\n1\n");
    for (String path :
        List.of("lake", "lake/t", "lake/t/" + inner, "lake/t/" + inner + "/*.csv", "**/*.csv")) {
      assertThatThrownBy(() -> folder.read(path))
          .as(path)
          .hasMessageContainingAll(kind, "connector:");
    }
    assertThat(folder.read(file)).isEqualTo("id\n1\n");
    assertThat(folder.err.toString(UTF_8)).contains(kind);
  }
}
