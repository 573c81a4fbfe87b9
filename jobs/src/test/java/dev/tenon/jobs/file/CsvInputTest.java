package dev.tenon.jobs.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.file.options.FileFormat;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.Comparison;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvInputTest {
  private Folder folder;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    folder = new Folder(directory);
  }

  private String read(String text) throws IOException {
    return folder.read(folder.write("t.csv", text));
  }

  private void assertRefused(String text, String... words) {
    assertThatThrownBy(() -> read(text))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll(words);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,name\n1,\"Zoë, K\"\n2,b",
        "\ufeff\"id\";name\r\n1;Zoë, K\r\n\r\n2;b\r\n;\r\n",
        "id\tname\r1\tZoë, K\r   \r2\tb\r",
        "id|name\n1|Zoë, K\n2|\"b\"",
        "id, name\n1, \"Zoë, K\"\n2, b\n",
        "id,name,\n1,\"Zoë, K\",\n2,b,\n",
        "sep=;\nid;name\n1;Zoë, K\n2;b\n",
        "sep=,\nid,name\n1,\"Zoë, K\"\n2,b\n",
        "Positions\nid,name\n1,\"Zoë, K\"\n2,b\n",
        "Positions, at close\n\nid;name\n1;Zoë, K\n2;b\n",
        "Positions, at close\n\nid,name\n1,\"Zoë, K\"\n2,b\n",
        "Positions,\n,\nid,name\n1,\"Zoë, K\"\n2,b\n",
        "# From: a, b, c\n# To: d\nid,name\n1,\"Zoë, K\"\n2,b\n",
        "\n\nid,name\n1,\"Zoë, K\"\n2,b\n"
      })
  void readsATableHoweverItWasSaved(String text) throws IOException {
    assertThat(read(text)).isEqualTo("id,name\n1,\"Zoë, K\"\n2,b\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a,b,c\n007,,\"\"\n51.950,1e5,\"x\"\"y\r\nz\"\n",
        "a,b\nx;y;z,1\np;q;r,2\n",
        "name\n\"a;b\"\n\"c;d\"\n",
        "#,name\n1,a\n",
        "a,b\n",
        "a,b\n\" \",\" \"\n"
      })
  void keepsTheTextOfValues(String text) throws IOException {
    assertThat(read(text)).isEqualTo(text);
  }

  @Test
  void saysWhenItTakesLinesForATitle() throws IOException {
    assertThat(read("Exported,2024-01-01\nBy,me\n\nid,a,b\n1,2,3\n")).isEqualTo("id,a,b\n1,2,3\n");
    assertThat(folder.err.toString(UTF_8)).contains("t.csv:4 is taken as the header");
  }

  @Test
  void prefersTheSemicolonToDecimalCommas() throws IOException {
    assertThat(read("name;price, EUR\na;1,5\nb;2,5\n"))
        .isEqualTo("name,\"price, EUR\"\na,\"1,5\"\nb,\"2,5\"\n");
    assertThat(folder.read(folder.table("t.csv"), FileFormat.JSONL))
        .startsWith("{\"name\":\"a\",\"price, EUR\":1.5}\n");
  }

  @Test
  void doesNotCutASingleColumnAtAStraySeparator() throws IOException {
    assertThat(read("name\nfoo\nbar;baz\nqux\n")).isEqualTo("name\nfoo\n\"bar;baz\"\nqux\n");
  }

  @Test
  void letsOtherColumnsSettleAMarkInDoubt() throws IOException {
    for (String text :
        List.of("n,px\n\"1,075\",12.5\n", "n;px\n1.075;12,5\n", "n\tpx\n1.075\t12,5\n")) {
      assertThat(folder.read(folder.table(folder.write("t.csv", text)), FileFormat.JSONL))
          .isEqualTo("{\"n\":1075,\"px\":12.5}\n");
    }
    assertThatThrownBy(() -> folder.schema(folder.write("t.csv", "n,px\n\"1,075\",12\n")))
        .hasMessageContainingAll("t.csv:2", "--type");
    assertThatThrownBy(() -> folder.schema(folder.write("t.csv", "n,list\n1.075,\"1,2\"\n")))
        .hasMessageContainingAll("t.csv:2", "--type");
  }

  @Test
  void numbersNamelessColumnsAndPadsShortRows() throws IOException {
    assertThat(read(",a,b\n0,x,y\n1,z\n")).isEqualTo("column_1,a,b\n0,x,y\n1,z,\n");
    assertThat(read("name,,score\nbob,x,1\n")).isEqualTo("name,column_2,score\nbob,x,1\n");
  }

  @Test
  void readsTabSeparatedTextWhoseQuotesMeanNothing() throws IOException {
    assertThat(folder.read(folder.write("t.tsv", "id\ttitle\n1\t\"Weird\" Al\n")))
        .isEqualTo("id,title\n1,\"\"\"Weird\"\" Al\"\n");
  }

  @Test
  void refusesBadFilesWithTheirPlace() {
    assertRefused("id,name\n1,a,b\n2,c,d\n", "t.csv:2", "3 fields");
    assertRefused("id\n1,5\n2,5\n", "t.csv:2", "--delimiter");
    assertRefused("id,name\n1,\"a\nb\"\n\n2,c,d\n", "t.csv:5");
    assertRefused("id,name\n1,a\n2,\"b\n3,c\n", "t.csv:3", "never closed");
    assertRefused("id,name\n1,\"a\"b\n", "t.csv:2", "closing quote");
    assertRefused("id,name,id\n", "t.csv:1", "\"id\" twice");
    assertRefused("", "t.csv is empty");
    assertRefused("\ufeff\n,,\n", "t.csv is empty");
    assertRefused("a,b\n1,2\n3," + "x".repeat(Limits.ROW_BYTES), "t.csv:3", "16 MiB");
    assertRefused(
        "a,b\n1,\"" + "123456789012345\n".repeat(Limits.ROW_BYTES / 16 + 2) + "\"\n",
        "t.csv:2",
        "16 MiB");
    assertRefused("a" + ",a".repeat(Limits.COLUMNS) + "\n", "t.csv:1", "20000 columns");
    assertThatThrownBy(() -> folder.read("gone.csv"))
        .hasMessage("cannot read gone.csv: there is no such file");
  }

  @Test
  void readsAnotherEncodingOnlyWhenItIsNamed() throws IOException {
    String text = "id,name\n1,a\n2,Zoë\n";
    folder.write("western.csv", text.getBytes(Charset.forName("windows-1252")));
    folder.write("wide.csv", text.getBytes(StandardCharsets.UTF_16LE));
    assertThatThrownBy(() -> folder.read("western.csv"))
        .hasMessageContainingAll("western.csv:3", "--encoding");
    assertThatThrownBy(() -> folder.read("wide.csv"))
        .hasMessageContainingAll("wide.csv:1", "--encoding");

    folder.flags("--encoding cp1252");
    assertThat(folder.read("western.csv")).isEqualTo(text);
    folder.flags("--encoding UTF-16LE");
    assertThat(folder.read("wide.csv")).isEqualTo(text);
    folder.flags("--encoding US-ASCII");
    assertThatThrownBy(() -> folder.read("western.csv"))
        .hasMessageContaining("western.csv:3: this is not US-ASCII");
  }

  @Test
  void refusesGzipThatIsCutShortInAnyMember() throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    List<Integer> ends = new ArrayList<>();
    for (String member : List.of("a,b\n1,2\n", "3,4\n")) {
      try (OutputStream gzip = new GZIPOutputStream(packed)) {
        gzip.write(member.getBytes(UTF_8));
      }
      ends.add(packed.size());
    }
    assertThat(folder.read(folder.write("t.CSV.gz", packed.toByteArray())))
        .isEqualTo("a,b\n1,2\n3,4\n");
    for (int length = 1; length < packed.size(); length++) {
      if (!ends.contains(length)) {
        folder.write("t.csv.gz", Arrays.copyOf(packed.toByteArray(), length));
        assertThatThrownBy(() -> folder.read("t.csv.gz"))
            .isInstanceOf(UserException.class)
            .hasMessageContaining("t.csv.gz");
      }
    }
  }

  @Test
  void givesTheSameRowsWhereverTheFileIsCut() throws IOException {
    Random random = new Random(7);
    List<String> bits = List.of("a", "é", ",", "\"", "\n", "\r\n", "\r", "long enough for a word");
    for (int round = 0; round < 60; round++) {
      StringBuilder file = new StringBuilder("a,b\n");
      StringBuilder expected = new StringBuilder("a,b\n");
      for (int field = 0; field < 60; field++) {
        String value =
            "v"
                + random
                    .ints(random.nextInt(5), 0, bits.size())
                    .mapToObj(bits::get)
                    .collect(Collectors.joining());
        String quoted = '"' + value.replace("\"", "\"\"") + '"';
        boolean mustQuote = value.matches("(?s).*[,\r\n].*");
        file.append(mustQuote || random.nextBoolean() ? quoted : value)
            .append(field % 2 == 0 ? "," : bits.get(4 + random.nextInt(3)));
        expected
            .append(mustQuote || value.contains("\"") ? quoted : value)
            .append(field % 2 == 0 ? ',' : '\n');
      }
      folder.pieceBytes = 1L + random.nextInt(80);
      assertThat(read(file.toString())).isEqualTo(expected.toString());
      assertRefused(file + "1,2,3\n", "t.csv:" + (file.toString().lines().count() + 1) + ":");
    }
  }

  @Test
  void typesAColumnByEveryValue() throws IOException {
    folder.pieceBytes = 100;
    folder.write("t.csv", "n,d,s\n" + "1,03/02/2024,1\n".repeat(500) + "2.5,25/02/2024,007\n");
    TableSchema schema = folder.schema("t.csv");
    assertThat(schema.columns())
        .extracting(Column::typeName)
        .containsExactly("DOUBLE", "DATE", "STRING");
    assertThat(requireNonNull(schema.column(1).text()).timeFormat().dayFirst()).isTrue();
    assertThat(requireNonNull(schema.column(2).text()).whyText())
        .isEqualTo("t.csv:502 holds \"007\"");
  }

  @Test
  void appliesTheUsersNullsAndTypes() throws IOException {
    folder.flags("--null - --type ID=INT --type code=STRING");
    folder.write("t.csv", "id,code\n007,1\n-,-\n");
    assertThat(folder.read(folder.table("t.csv"), FileFormat.JSONL))
        .isEqualTo("{\"id\":7,\"code\":\"1\"}\n{\"id\":null,\"code\":null}\n");
    assertRefused("id,code\n1,a\n1.5,b\n", "t.csv:3", "\"id\"", "\"1.5\"", "INT");
  }

  @Test
  void namesTheFirstOfAFewCellsThatMakeAColumnText() throws IOException {
    folder.pieceBytes = 100;
    folder.write(
        "t.csv",
        "px,qty,name\n" + "1.5,n/a,a\n2,#n/a,b\n3,7,c\n".repeat(200) + "-,Null,1\n4,8,d\n?,9,e\n");
    assertThat(folder.schema("t.csv").columns())
        .extracting(Column::typeName)
        .containsExactly("STRING", "BIGINT", "STRING");
    assertThat(folder.err.toString(UTF_8))
        .contains("\"px\"", "t.csv:602 holds \"-\"")
        .containsOnlyOnce("warning");
  }

  @Test
  void takesATextForATotalOnlyIfNoValueFollowsInAnyPiece() throws IOException {
    for (long bytes : List.of(4L, 1L << 20)) {
      folder.pieceBytes = bytes;
      String rows = "id\n" + "1\n".repeat(1023) + "Total\n";
      assertThat(
              Comparison.withoutTotal(folder.schema(folder.write("t.csv", rows)).column(0))
                  .typeName())
          .isEqualTo("BIGINT");
      assertThat(
              Comparison.withoutTotal(folder.schema(folder.write("t.csv", rows + "2\n")).column(0))
                  .typeName())
          .isEqualTo("STRING");
    }
  }
}
