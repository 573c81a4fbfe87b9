package dev.tenon.jobs.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.file.discover.Formats;
import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.file.options.FileFormat;
import dev.tenon.jobs.file.write.StagingSink;
import dev.tenon.schemas.UserException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.output.BrokenOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileOutputTest {
  private static final String MANY =
      "id,text\n"
          + IntStream.range(0, 30_000)
              .mapToObj(i -> i + ",\"row\n" + i + "\"\n")
              .collect(Collectors.joining());

  private Folder folder;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    folder = new Folder(directory);
    folder.pieceBytes = 20_000;
    folder.write("in.csv", "a,b\n1,x\n\n22\n");
  }

  @Test
  void keepsTheOrderOfRowsInEveryFormat() throws Exception {
    folder.write("many.csv", MANY);
    for (String name : List.of("new/a b#1?%20[x]:y.tsv", "out.csv.gz", "out.jsonl")) {
      folder.copy("many.csv", name);
      assertThat(folder.read(name)).as(name).isEqualTo(MANY);
    }
  }

  @Test
  void writesStandardOutputAndCountsRows() throws Exception {
    folder.connect(new ByteArrayInputStream("a,b\n1,x\n\n22\n".getBytes(UTF_8)), folder.out, false);
    assertThat(folder.copy("-", "/dev/stdout")).isTrue();
    assertThat(folder.out.toString(UTF_8)).isEqualTo("a,b\n1,x\n22,\n");
    assertThat(folder.counts)
        .isEqualTo(Map.of("tenon.t.rows-in", 2L, "tenon.t.skipped", 1L, "tenon.t.padded", 1L));
    assertThat(folder.files()).containsExactly("in.csv");
  }

  @Test
  void showsAGridOnATerminal() throws Exception {
    folder.connect(InputStream.nullInputStream(), folder.out, true);
    folder.copy(folder.write("in.csv", "name,n\n日本,1\n\u001b[2J,22\n"), "-");
    assertThat(folder.out.toString(UTF_8))
        .isEqualTo(
            """
        name      n
        -------  --
        日本      1
        \\x1b[2J  22
        """);
  }

  @Test
  void endsQuietlyOnAClosedPipe() throws Exception {
    Pipe pipe = Pipe.open();
    pipe.source().close();
    try (OutputStream closed = Channels.newOutputStream(pipe.sink())) {
      folder.connect(InputStream.nullInputStream(), closed, false);
      assertThat(folder.copy("in.csv", "-")).isFalse();
    }
  }

  @Test
  void reportsAFullDisk() {
    folder.connect(
        InputStream.nullInputStream(),
        new BrokenOutputStream(() -> new IOException("No space left on device")),
        false);
    assertThatThrownBy(() -> folder.copy("in.csv", "-"))
        .hasMessage("cannot write standard output: No space left on device");
  }

  @Test
  void failsToFinishAFileOnAFullDiskButGivesOneUpQuietly() throws IOException {
    OutputStream full = new BrokenOutputStream(() -> new IOException("No space left on device"));
    Encoding.Sequential csv =
        (Encoding.Sequential) Formats.of(FileFormat.CSV).encoding(folder.schema("in.csv"));
    assertThatThrownBy(() -> new StagingSink.TaskWriter("out.csv", csv.blocks(full)).flush(true))
        .hasMessage("cannot write out.csv: No space left on device");
    assertThatCode(new StagingSink.TaskWriter("out.csv", csv.blocks(full))::close)
        .doesNotThrowAnyException();
  }

  @Test
  void leavesTheOldOutputWhenTheJobFails() throws IOException {
    folder.write("bad.csv", MANY + "1,2,3\n");
    folder.write("out.csv", "kept\n");
    assertThatThrownBy(() -> folder.copy("bad.csv", "out.csv"))
        .hasStackTraceContaining("bad.csv:60002: the row has 3 fields");
    assertThat(folder.text("out.csv")).isEqualTo("kept\n");
    assertThat(folder.files()).containsExactly("bad.csv", "in.csv", "out.csv");
  }

  @Test
  void replacesAnInputThroughALinkAndKeepsItsPermissions() throws Exception {
    Files.setPosixFilePermissions(
        folder.path.resolve("in.csv"), PosixFilePermissions.fromString("rw-------"));
    Path link = Files.createSymbolicLink(folder.path.resolve("link.csv"), Path.of("in.csv"));
    folder.copy("in.csv", "link.csv");
    assertThat(link).isSymbolicLink();
    assertThat(folder.text("in.csv")).isEqualTo("a,b\n1,x\n22,\n");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(link)))
        .isEqualTo("rw-------");
  }

  @Test
  void replacesADirectoryOfPartsWhole() throws Exception {
    folder.write("out/part-00007.csv", "old\n1\n");
    folder.copy(folder.write("many.csv", MANY), "out/");
    assertThat(folder.read("out").lines().sorted()).isEqualTo(MANY.lines().sorted().toList());

    folder.copy(folder.write("none.csv", "a,b\n"), "out/");
    assertThat(folder.files())
        .containsExactly("in.csv", "many.csv", "none.csv", "out/part-00000.csv");
    assertThat(folder.read("out")).isEqualTo("a,b\n");
  }

  @Test
  void worksOnAFileSystemThatIsNotLocal() throws Exception {
    String remote = MirrorFileSystem.SCHEME + "://host" + folder.path;
    folder.copy(remote + "/in.csv", remote + "/parts.parquet/");
    folder.copy(remote + "/parts.parquet/*", remote + "/in.csv");
    assertThat(folder.text("in.csv")).isEqualTo("a,b\n1,x\n22,\n");
    assertThat(folder.files()).hasSize(2).contains("in.csv");
    assertThatThrownBy(() -> folder.read("s3://me:secret@bucket/t.csv"))
        .hasMessageContaining("password")
        .hasMessageNotContaining("secret");
  }

  @Test
  void refusesABadDestinationBeforeAnyWork() throws IOException {
    folder.write("data/notes.txt", "mine");
    Map.of(
            "data/",
            "holds notes.txt",
            "data",
            "it is a directory",
            "in.csv/",
            "it is a file",
            "in.csv/x.csv",
            "in.csv is not a directory",
            "out.orc",
            "--format",
            "out.parquet.gz",
            "compression")
        .forEach(
            (path, words) ->
                assertThatThrownBy(() -> folder.copy("missing.csv", path))
                    .isInstanceOf(UserException.class)
                    .hasMessageContaining(words));
    assertThat(folder.files()).containsExactly("data/notes.txt", "in.csv");
  }
}
