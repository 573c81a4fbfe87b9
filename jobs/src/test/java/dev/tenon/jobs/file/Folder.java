package dev.tenon.jobs.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.SharedCluster;
import dev.tenon.jobs.file.discover.Formats;
import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.file.infer.OtherInputs;
import dev.tenon.jobs.file.options.FileFormat;
import dev.tenon.jobs.file.options.FileTable;
import dev.tenon.jobs.file.options.FileTarget;
import dev.tenon.jobs.file.options.ReadOptions;
import dev.tenon.jobs.file.read.PieceReader;
import dev.tenon.jobs.file.read.PieceSplit;
import dev.tenon.jobs.file.read.ScanPiece;
import dev.tenon.jobs.pipeline.syntax.FileCommand;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.batch.BatchSettings;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.text.Typing;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A working directory with a terminal, in which a test copies tables from file to file. */
final class Folder {
  final Path path;
  final ByteArrayOutputStream out = new ByteArrayOutputStream();
  final ByteArrayOutputStream err = new ByteArrayOutputStream();
  Terminal terminal;
  ReadOptions options = ReadOptions.DEFAULT;
  long pieceBytes = 8 << 20;
  Map<String, Object> counts = Map.of();

  Folder(Path path) throws IOException {
    this.path = Files.createDirectory(path.resolve("work"));
    Path temporary = Files.createDirectory(path.resolve("tmp"));
    this.terminal =
        new Terminal(
            InputStream.nullInputStream(),
            out,
            new PrintStream(err, true, UTF_8),
            this.path,
            Map.of("TMPDIR", temporary.toString()),
            false,
            false);
  }

  void connect(InputStream in, OutputStream stdout, boolean isTerminal) {
    terminal =
        new Terminal(in, stdout, terminal.err(), path, terminal.environment(), isTerminal, false);
  }

  String write(String name, String text) throws IOException {
    return write(name, text.getBytes(UTF_8));
  }

  String write(String name, byte[] bytes) throws IOException {
    Files.createDirectories(requireNonNull(path.resolve(name).getParent()));
    Files.write(path.resolve(name), bytes);
    return name;
  }

  /** An archive, from names and texts in turn. */
  static byte[] zip(String... entries) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (int i = 0; i < entries.length; i += 2) {
        zip.putNextEntry(new ZipEntry(entries[i]));
        zip.write(entries[i + 1].getBytes(UTF_8));
      }
    }
    return bytes.toByteArray();
  }

  String text(String name) throws IOException {
    return Files.readString(path.resolve(name));
  }

  /** Every file in the working and temporary directories. */
  List<String> files() throws IOException {
    try (Stream<Path> all = Files.walk(path.getParent())) {
      return all.filter(Files::isRegularFile)
          .map(file -> path.relativize(file).toString())
          .sorted()
          .toList();
    }
  }

  /** Reads later tables as the flags of a command say. */
  void flags(String line) {
    Map<String, List<String>> given = new HashMap<>();
    for (String flag : line.substring(2).split(" --", -1)) {
      String[] words = flag.split(" ", 2);
      given
          .computeIfAbsent(words[0], name -> new ArrayList<>())
          .add(words.length == 1 ? "true" : words[1]);
    }
    options =
        ((FileTable)
                FileCommand.named("concat")
                    .pipeline(List.of("t"), given, "-", path)
                    .table("t")
                    .step())
            .options();
  }

  FileTable table(String name) {
    return FileTable.of(name, path.toString(), options);
  }

  FileInput open(FileTable table) {
    return new InputOpener(table, terminal, OtherInputs.NONE, pieceBytes)
        .open(FileInput.Grouping.ONE_TABLE)
        .get(0);
  }

  TableSchema schema(String name) {
    try (FileInput input = open(table(name))) {
      return input.schema(column -> Typing.ALWAYS);
    }
  }

  /** The table as CSV, read without a job. */
  String read(String name) throws IOException {
    return read(table(name), FileFormat.CSV);
  }

  String read(FileTable table, FileFormat format) throws IOException {
    try (FileInput input = open(table)) {
      return read(
          new FileScan(
              input,
              input.schema(column -> format == FileFormat.CSV ? Typing.NEVER : Typing.ALWAYS),
              table.filter(),
              null,
              List.of(),
              "t"),
          format);
    }
  }

  String read(FileScan scan, FileFormat format) throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    write(scan, format, text);
    return text.toString(UTF_8);
  }

  void write(FileScan scan, FileFormat format, OutputStream target) throws IOException {
    try (Encoding.Writer writer = Formats.of(format).encoding(scan.schema()).open(target)) {
      for (ScanPiece piece : ScanPiece.plan(0, scan)) {
        try (PieceReader reader = new PieceReader(piece, new PieceSplit(0, 0))) {
          while (!reader.isFinished()) {
            writer.write(reader.next());
          }
        }
      }
    }
  }

  /** Copies a table with a job of three tasks, and returns what the commit does. */
  boolean copy(String from, String to) throws Exception {
    return copy(table(from), new FileTarget("t", "", to, path.toString(), null, true));
  }

  boolean copy(FileTable from, FileTarget to) throws Exception {
    SharedCluster.use();
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.getExecutionEnvironment(BatchSettings.defaults())
            .setParallelism(3);
    try (FileOutput output = FileOutput.prepare(to, terminal);
        FileInput input = open(from)) {
      FileScan scan =
          new FileScan(
              input, input.schema(column -> output.typing()), from.filter(), null, List.of(), "t");
      output.attach(FileSource.read(env, List.of(scan)).single("t"));
      counts = env.execute().getAllAccumulatorResults();
      return output.commit();
    }
  }
}
