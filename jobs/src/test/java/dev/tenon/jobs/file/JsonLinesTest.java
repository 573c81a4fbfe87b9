package dev.tenon.jobs.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.file.options.FileFormat;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JsonLinesTest {
  private Folder folder;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    folder = new Folder(directory);
    folder.pieceBytes = 30;
  }

  private String read(String text, FileFormat as) throws IOException {
    return folder.read(folder.table(folder.write("t.jsonl", text)), as);
  }

  @Test
  void keepsTheSpellingAndKindOfEveryValue() throws IOException {
    String text =
        """
        {"n":51.950,"big":1549049937688215001,"s":"12","nested":{"a": [1e5, null]},"mixed":"é\\n","ok":true}
        {"n":1e5,"big":null,"s":"","nested":[],"mixed":7,"ok":false}
        """;
    assertThat(read(text, FileFormat.JSONL)).isEqualTo(text);
    assertThat(read(text, FileFormat.CSV))
        .isEqualTo(
            """
        n,big,s,nested,mixed,ok
        51.950,1549049937688215001,12,"{""a"": [1e5, null]}","é
        ",true
        1e5,,"",[],7,false
        """);
  }

  @Test
  void findsNamesOnAnyLineAndInAnyOrder() throws IOException {
    assertThat(
            read(
                "\ufeff{\"a\": 1}\r\n\n" + "{\"a\": 2}\n".repeat(5) + "{\"b\": \"x\", \"a\": 3}",
                FileFormat.CSV))
        .isEqualTo("a,b\n1,\n" + "2,\n".repeat(5) + "3,x\n");
  }

  @Test
  void typesStringsOnlyAsTimes() throws IOException {
    folder.write(
        "t.jsonl",
        "{\"t\": \"2024-01-02\", \"s\": \"1\", \"n\": 1, \"none\": null}\n{\"n\": \"NaN\"}\n");
    assertThat(folder.schema("t.jsonl").columns())
        .extracting(Column::typeName)
        .containsExactly("DATE", "STRING", "DOUBLE", "STRING");
  }

  @Test
  void refusesWhatIsNotOneObjectALine() {
    String good = "{\"a\": 1}\n".repeat(9);
    Map.of(
            "[{\"a\": 1}]",
            "an array",
            "{\"a\": 1",
            "not valid JSON",
            "{\"a\": 1}{}",
            "goes on",
            "{\"a\": 1, \"a\": 2}",
            "twice",
            "{\"a\": " + "[".repeat(65) + "]".repeat(65) + "}",
            "limit of 64")
        .forEach(
            (line, words) ->
                assertThatThrownBy(() -> read(good + line, FileFormat.CSV))
                    .isInstanceOf(UserException.class)
                    .hasMessageStartingWith("t.jsonl:10: ")
                    .hasMessageContaining(words));
  }

  @Test
  void readsAnArrayOfObjectsHoweverItIsLaidOut() throws IOException {
    folder.write(
        "t.json",
        "[\n  {\n    \"px\": 1.50,\n    \"tags\": [1e2, {\"a\": \"é\"}]\n  },\n  {\"id\": \"007\"}\n]\n");
    assertThat(folder.read(folder.table("t.json"), FileFormat.JSONL))
        .isEqualTo(
            "{\"px\":1.50,\"tags\":[1e2,{\"a\":\"é\"}],\"id\":null}\n{\"px\":null,\"tags\":null,\"id\":\"007\"}\n");
    for (String bad :
        List.of("[{\"a\": 1},\n{\"a\": 2}", "[{\"a\": 1},\n7]", "[{\"a\": 1}]\n[{\"a\": 2}]")) {
      assertThatThrownBy(() -> folder.read(folder.write("t.json", bad)))
          .hasMessageStartingWith("t.json:2: ");
    }
  }
}
