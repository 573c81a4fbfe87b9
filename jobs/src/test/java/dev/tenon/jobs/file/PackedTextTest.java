package dev.tenon.jobs.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.ZstdInputStream;
import dev.tenon.schemas.UserException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PackedTextTest {
  private static final String TABLE = "id,name\n" + "1,Zoë\n2,b\n".repeat(20);

  private Folder folder;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    folder = new Folder(directory);
  }

  @ParameterizedTest
  @CsvSource({"zst, zstd", "bz2, bzip2", "xz, xz"})
  void readsEveryStreamOfAFileAndRefusesOneThatIsCut(String suffix, String codec) throws Exception {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    for (String text : List.of(TABLE, "3,c\n")) {
      try (OutputStream out =
          new CompressorStreamFactory().createCompressorOutputStream(codec, packed)) {
        out.write(text.getBytes(UTF_8));
      }
    }
    assertThat(folder.read(folder.write("t.csv." + suffix, packed.toByteArray())))
        .isEqualTo(TABLE + "3,c\n");
    for (int length : List.of(10, packed.size() - 2, packed.size() - 9)) {
      String cut = folder.write("cut.csv." + suffix, Arrays.copyOf(packed.toByteArray(), length));
      assertThatThrownBy(() -> folder.read(cut))
          .isInstanceOf(UserException.class)
          .hasMessageContaining(cut);
    }
  }

  @Test
  void writesZstandardAndRefusesOtherPackings() throws Exception {
    folder.copy(folder.write("t.csv", TABLE), "out.csv.zst");
    try (InputStream in =
        new ZstdInputStream(Files.newInputStream(folder.path.resolve("out.csv.zst")))) {
      assertThat(in).hasBinaryContent(TABLE.getBytes(UTF_8));
    }
    assertThatThrownBy(() -> folder.copy("t.csv", "out.csv.zip"))
        .hasMessageContaining(".gz or .zst");
  }

  @Test
  void readsAZipAsADirectory() throws IOException {
    folder.write(
        "t.zip",
        Folder.zip(
            "day=tue/b.jsonl",
            "{\"id\": 2}",
            "README.txt",
            "Hello, you",
            "__MACOSX/._a.csv",
            "\0",
            "day=mon/a.csv",
            "id\n1\n"));
    assertThat(folder.read("t.zip")).isEqualTo("id,day\n1,mon\n2,tue\n");
    folder.write("one.csv.zip", Folder.zip("data", "a,b\nx,y\n1,2,3\n"));
    assertThatThrownBy(() -> folder.read("one.csv.zip"))
        .hasMessageStartingWith("one.csv.zip/data:3: ");
    folder.write("mixed.zip", Folder.zip("a.csv", "id\n1\n", "b.dat", "id\n2\n"));
    assertThatThrownBy(() -> folder.read("mixed.zip"))
        .hasMessageContaining("cannot tell the format of mixed.zip/b.dat");
  }

  @Test
  void refusesAZipThatIsCutOrExpandsPastItsLimitOrItsDirectory() throws IOException {
    byte[] zip = Folder.zip("t.csv", TABLE);
    assertThatThrownBy(
            () -> folder.read(folder.write("t.zip", Arrays.copyOf(zip, zip.length - 30))))
        .hasMessageContaining("cut short");
    int size = new String(zip, StandardCharsets.ISO_8859_1).indexOf("PK\1\2") + 24;
    ByteBuffer directory = ByteBuffer.wrap(zip).order(ByteOrder.LITTLE_ENDIAN);
    assertThatThrownBy(
            () -> folder.read(folder.write("t.zip", directory.putInt(size, 1 << 30).array())))
        .hasMessageContaining("t.zip would expand to 1,024 MiB");
    assertThatThrownBy(() -> folder.read(folder.write("t.zip", directory.putInt(size, 20).array())))
        .hasMessageContaining("does not match the zip's directory");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE"})
  void aByteOrderMarkWinsOverTheEncodingFlag(String encoding) throws IOException {
    folder.flags("--encoding windows-1252");
    assertThat(
            folder.read(
                folder.write("t.csv", ("\ufeff" + TABLE).getBytes(Charset.forName(encoding)))))
        .isEqualTo(TABLE);
    assertThat(
            folder.read(
                folder.write(
                    "t.json", "\ufeff [{\"name\": \"Zoë\"}]".getBytes(Charset.forName(encoding)))))
        .isEqualTo("name\nZoë\n");
  }
}
