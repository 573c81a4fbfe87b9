package dev.tenon.jobs.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.connector.BatchWriter;
import dev.tenon.jobs.file.discover.Formats;
import dev.tenon.jobs.file.discover.StreamPaths;
import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.jobs.file.format.Location;
import dev.tenon.jobs.file.format.ScratchDirectory;
import dev.tenon.jobs.file.options.Compression;
import dev.tenon.jobs.file.options.FileFormat;
import dev.tenon.jobs.file.options.FileName;
import dev.tenon.jobs.file.options.FileTarget;
import dev.tenon.jobs.file.text.Compressed;
import dev.tenon.jobs.file.write.Destination;
import dev.tenon.jobs.file.write.OutputAssembly;
import dev.tenon.jobs.file.write.StagingSink;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.sort.PositionSort;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.Typing;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * A file, a directory of parts or a stream that gets a table whole or not at all. Tasks write to a
 * scratch directory, and only {@link #commit} touches the destination, which may be an input.
 */
public final class FileOutput implements BatchWriter {
  private final FileTarget output;
  private final Terminal terminal;
  private final Destination destination;
  private final FileFormat format;
  private final Compression compression;
  private final boolean piped;
  private final ScratchDirectory scratch;
  private @Nullable OutputAssembly assembly;
  private @Nullable Location finished;

  private FileOutput(FileTarget output, Terminal terminal) throws IOException {
    this.output = output;
    this.terminal = terminal;
    this.destination = Destination.of(output);
    FileName name = FileName.of(Location.resolve(output.base(), output.path()).name());
    this.format = output.format() != null ? output.format() : formatOf(name);
    this.compression = name.compression();
    this.piped = destination instanceof Destination.Stream || name.extension().equals("arrows");
    boolean packed = compression != Compression.NONE;
    if (packed && !Compressed.supports(compression)) {
      throw new UserException(
              "cannot write %s: %s files are only read"
                  .formatted(output.path(), compression.suffix()))
          .hint("end the name in .gz or .zst");
    }
    if (!Formats.isText(format) && (packed || isOnTerminal())) {
      throw new UserException(
              "cannot write %s %s"
                  .formatted(
                      Choices.spell(format),
                      packed ? "compressed: it has its own compression" : "to a terminal"))
          .hint("name a file such as out." + Choices.spell(format));
    }
    this.scratch = destination.scratch(terminal);
  }

  /** Refuses a path or format that cannot be written, before any work is done. */
  public static FileOutput prepare(FileTarget output, Terminal terminal) {
    try {
      return new FileOutput(output, terminal);
    } catch (IOException e) {
      throw new UserException("cannot write " + output.path() + ": " + Location.reason(e), e)
          .at(output.place());
    } catch (UserException e) {
      throw e.at(output.place());
    }
  }

  private FileFormat formatOf(FileName name) {
    if (name.extension().equals("xlsm")) {
      throw new UserException(
              "cannot write " + output.path() + ": a workbook is written without macros")
          .hint("end it in xlsx");
    }
    if (name.format().isEmpty() && !Set.of("", "txt").contains(name.extension()) && !isParts()) {
      throw new UserException("cannot tell the format of " + output.path() + " from its extension")
          .hint("end it in " + Formats.NAMES + ", or give one of these with --format");
    }
    return name.format().orElse(FileFormat.CSV);
  }

  private boolean isParts() {
    return destination instanceof Destination.Stored stored && stored.parts();
  }

  private boolean isOnTerminal() {
    return destination instanceof Destination.Stream stream
        && stream.device() == null
        && terminal.outIsTerminal();
  }

  /** How much the format needs the columns' types. JSON writes a time as the text that it was. */
  public Typing typing() {
    return switch (format) {
      case CSV, TSV -> Typing.NEVER;
      case JSONL, XLSX -> Typing.WHERE_CLEAR;
      case PARQUET, AVRO, ARROW -> Typing.ALWAYS;
    };
  }

  private boolean needsOrder() {
    return output.ordered() && !isParts();
  }

  @Override
  public void attach(BatchTable table) {
    assembly = assembly(table.schema());
    List<DataStream<Block>> branches =
        (needsOrder() ? PositionSort.restore(table) : table).branches();
    for (int branch = 0; branch < branches.size(); branch++) {
      branches
          .get(branch)
          .sinkTo(
              new StagingSink(destination.label(), assembly.taskFiles(), branch, branches.size()))
          .name("write " + table.name());
    }
  }

  private OutputAssembly assembly(TableSchema table) {
    Location directory = scratch.directory();
    if (isOnTerminal() && output.format() == null) {
      return new OutputAssembly.Shown(directory, table);
    }
    Encoding encoding =
        piped ? Formats.of(format).streamEncoding(table) : Formats.of(format).encoding(table);
    if (encoding instanceof Encoding.Single single && !isParts()) {
      return new OutputAssembly.Replayed(directory, single);
    }
    if (encoding instanceof Encoding.Sequential text) {
      Encoding.Sequential packed =
          compression == Compression.NONE ? text : new Compressed(text, compression);
      return isParts() ? parts(packed) : new OutputAssembly.Copied(directory, packed, needsOrder());
    }
    return needsOrder()
        ? new OutputAssembly.Stretches(directory, (Encoding.Container) encoding)
        : parts(encoding);
  }

  private OutputAssembly.Parts parts(Encoding encoding) {
    return new OutputAssembly.Parts(
        scratch.directory(), encoding, "." + Choices.spell(format) + compression.suffix());
  }

  /** Puts together what the tasks wrote. */
  @Override
  public void prepareCommit() {
    // A container can still refuse a value, and text for a terminal has to be looked over.
    boolean sentAsItIs =
        destination instanceof Destination.Stream
            && (assembly instanceof OutputAssembly.Shown
                || (assembly instanceof OutputAssembly.Copied && !isOnTerminal()));
    try {
      if (finished == null && !sentAsItIs) {
        finished = finish();
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private UncheckedIOException failure(IOException cause) {
    IOException failure = StagingSink.failure(destination.label(), cause);
    return new UncheckedIOException(failure.getMessage(), failure);
  }

  @Override
  public boolean commit() {
    prepareCommit();
    try {
      if (destination instanceof Destination.Stored stored) {

        scratch.withoutStopping(
            () ->
                stored.replaceWith(
                    requireNonNull(finished), scratch.directory().child("replaced")));
        return true;
      }
      return send((Destination.Stream) destination);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private Location finish() throws IOException {
    if (isParts() && assembly instanceof OutputAssembly.Parts parts) {
      return parts.finish();
    }
    try (OutputStream out = ScratchDirectory.create(scratch.directory(), "whole")) {
      requireNonNull(assembly).writeTo(out);
    }
    return scratch.directory().child("whole");
  }

  private boolean send(Destination.Stream stream) throws IOException {

    try (OutputStream out = stream.open(terminal)) {
      if (finished == null) {
        requireNonNull(assembly).writeTo(out);
      } else {
        copy(finished, out);
      }
      return true;
    } catch (IOException e) {
      if (StreamPaths.isClosedPipe(e)) {
        return false;
      }
      throw e;
    }
  }

  private void copy(Location whole, OutputStream out) throws IOException {
    try (InputStream in = whole.open()) {
      if (!isOnTerminal()) {
        in.transferTo(out);
        return;
      }
      BufferedReader lines = new BufferedReader(new InputStreamReader(in, UTF_8));
      for (String line; (line = lines.readLine()) != null; ) {
        out.write(
            Arrays.stream(line.split("\t", -1))
                .map(Terminal::printable)
                .collect(Collectors.joining("\t", "", "\n"))
                .getBytes(UTF_8));
      }
    }
  }

  /** Removes what is unfinished. */
  @Override
  public void close() {
    scratch.close();
  }
}
