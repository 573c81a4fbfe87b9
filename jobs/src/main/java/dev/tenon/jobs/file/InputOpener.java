package dev.tenon.jobs.file;

import dev.tenon.jobs.file.discover.Formats;
import dev.tenon.jobs.file.discover.InputPart;
import dev.tenon.jobs.file.discover.Listing;
import dev.tenon.jobs.file.discover.Streams;
import dev.tenon.jobs.file.format.Format;
import dev.tenon.jobs.file.format.InParallel;
import dev.tenon.jobs.file.format.Location;
import dev.tenon.jobs.file.format.Scratch;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.jobs.pipeline.FileFormat;
import dev.tenon.jobs.pipeline.FileName;
import dev.tenon.jobs.pipeline.FileTable;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListSet;

/** Turns a table's path into opened inputs. */
final class InputOpener {
  private static final int MOST_WARNINGS = 3;

  private final FileTable table;
  private final Terminal terminal;
  private final long pieceBytes;
  private final Collection<String> warnings = new ConcurrentSkipListSet<>();

  InputOpener(FileTable table, Terminal terminal, long pieceBytes) {
    this.table = table;
    this.terminal = terminal;
    this.pieceBytes = pieceBytes;
  }

  List<FileInput> open(FileInput.Grouping grouping) {
    if (table.path().isEmpty()) {
      throw new UserException("the path of an input is empty");
    }
    Location location = Location.resolve(table.base(), table.path());
    try {
      List<FileInput> inputs = inputs(location, grouping);
      warnings.stream().limit(MOST_WARNINGS).forEach(terminal::warn);
      if (warnings.size() > MOST_WARNINGS) {
        terminal.warn(
            "there are %d more such warnings about %s"
                .formatted(warnings.size() - MOST_WARNINGS, table.path()));
      }
      return inputs;
    } catch (IOException e) {
      throw location.unreadable(e);
    }
  }

  private List<FileInput> inputs(Location location, FileInput.Grouping grouping)
      throws IOException {
    if (Streams.isStandardInput(table.path())) {
      return List.of(spooled(terminal.in(), "standard input", "stdin"));
    }
    Optional<Path> stream = Streams.at(location);
    if (stream.isPresent()) {
      try (InputStream in = new FileInputStream(stream.get().toFile())) {
        return List.of(spooled(in, table.path(), location.name()));
      }
    }
    List<Listing.Found> matches = Listing.matches(table.base(), table.path());
    if (grouping == FileInput.Grouping.ONE_TABLE) {
      return List.of(input(matches, matches.size() == 1 ? matches.get(0).location() : location));
    }
    Limits.checkInputs(matches.stream().map(match -> match.location().label()).toList());
    // As when the shell expands the glob, folders above a match say nothing about it.
    return InParallel.map(
        matches.size(),
        i ->
            input(
                List.of(new Listing.Found(matches.get(i).location(), Map.of())),
                matches.get(i).location()));
  }

  private FileInput spooled(InputStream in, String label, String name) {
    try {
      Scratch spool = Scratch.temporary(label, terminal);
      try {
        try (OutputStream out = Scratch.create(spool.directory(), "input")) {
          in.transferTo(out);
        }
        StoredFile copy = spool.directory().child("input").labelled(label).stat();
        return new FileInput(
            table,
            FileName.of(name).stem(),
            label,
            List.of(part(copy, FileName.of(name), Map.of())),
            spool);
      } catch (IOException | RuntimeException e) {
        spool.close();
        throw e;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(
          new IOException("cannot keep a temporary copy of " + label + ": " + Location.reason(e)));
    }
  }

  private FileInput input(List<Listing.Found> matches, Location whole) throws IOException {
    List<Listing.Found> files = new ArrayList<>();
    for (Listing.Found match : matches) {
      for (Listing.Found file : Listing.files(match)) {
        if (!file.equals(match)) {
          checkIsData(file.location());
        }
        files.add(file);
      }
    }
    List<InputPart> parts =
        InParallel.map(files.size(), i -> part(files.get(i), files.size() > 1)).stream()
            .flatMap(Optional::stream)
            .toList();
    if (parts.isEmpty()) {
      throw new UserException("every file of " + whole.label() + " is empty");
    }
    return new FileInput(table, FileName.of(whole.name()).stem(), whole.label(), parts, null);
  }

  /** A file in a directory may be anything, so its format is not guessed. */
  private void checkIsData(Location file) {
    FileName name = FileName.of(file.name());
    if (table.options().format() == null
        && name.format().isEmpty()
        && !name.extension().equals("txt")) {
      throw new UserException("cannot tell the format of " + file.label())
          .hint(
              "give it with --input-format, or choose the directory's files with a glob such as '*.csv'");
    }
  }

  private Optional<InputPart> part(Listing.Found found, boolean oneOfSeveral) {
    StoredFile file;
    try {
      file = found.location().stat();
    } catch (IOException e) {
      throw found.location().unreadable(e);
    }
    if (file.size() == 0 && oneOfSeveral) {
      warnings.add(file.label() + " is empty, and is left out");
      return Optional.empty();
    }
    return Optional.of(part(file, FileName.of(found.location().name()), found.folders()));
  }

  private InputPart part(StoredFile file, FileName name, Map<String, String> folders) {
    FileFormat format = table.options().format();
    if (format == null && name.isUnreadable()) {
      throw new UserException(
              "cannot read %s: .%s files are not supported"
                  .formatted(file.label(), name.extension()))
          .hint("unpack it, or save it as " + Formats.NAMES);
    }
    Format.Opening opening =
        new Format.Opening(table.options(), name.gzipped(), pieceBytes, warnings::add);
    return InputPart.open(
        file, folders, format != null ? format : name.format().orElse(FileFormat.CSV), opening);
  }
}
