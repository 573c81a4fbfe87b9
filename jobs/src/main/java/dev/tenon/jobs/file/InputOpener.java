package dev.tenon.jobs.file;

import dev.tenon.jobs.file.discover.FileListing;
import dev.tenon.jobs.file.discover.InputPart;
import dev.tenon.jobs.file.discover.PartOpener;
import dev.tenon.jobs.file.discover.StreamPaths;
import dev.tenon.jobs.file.format.InParallel;
import dev.tenon.jobs.file.format.Location;
import dev.tenon.jobs.file.format.ScratchDirectory;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.jobs.file.infer.ColumnTypes;
import dev.tenon.jobs.file.infer.OtherInputs;
import dev.tenon.jobs.file.infer.PartLayout;
import dev.tenon.jobs.file.options.FileName;
import dev.tenon.jobs.file.options.FileTable;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a table's path into opened inputs. */
final class InputOpener {
  private static final int MOST_WARNINGS = 3;

  private final FileTable table;
  private final Terminal terminal;
  private final OtherInputs others;
  private final PartOpener parts;
  private final Collection<String> warnings = new ConcurrentSkipListSet<>();

  InputOpener(FileTable table, Terminal terminal, OtherInputs others, long pieceBytes) {
    this.table = table;
    this.terminal = terminal;
    this.others = others;
    this.parts =
        new PartOpener(
            table.options(),
            pieceBytes,
            this::isAsked,
            warning -> warnings.add(table.options().advise(warning)));
  }

  private boolean isAsked(String column) {
    return Stream.of(
                table.key(),
                table.index(),
                Arrays.asList(table.time(), table.series()),
                table.options().types().keySet(),
                table.options().renames().keySet())
            .flatMap(Collection::stream)
            .anyMatch(name -> name != null && TableSchema.alike(name, column))
        || others.meet(column);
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
    } catch (UserException e) {
      throw table.options().advise(e);
    }
  }

  private List<FileInput> inputs(Location location, FileInput.Grouping grouping)
      throws IOException {
    if (StreamPaths.isStandardInput(table.path())) {
      return List.of(spooled(terminal.in(), "standard input", "stdin"));
    }
    Optional<Path> stream = StreamPaths.at(location);
    if (stream.isPresent()) {
      try (InputStream in = new FileInputStream(stream.get().toFile())) {
        return List.of(spooled(in, table.path(), location.name()));
      }
    }
    List<FileListing.Found> matches = FileListing.matches(table.base(), table.path());
    if (grouping == FileInput.Grouping.ONE_TABLE) {
      return List.of(input(matches, matches.size() == 1 ? matches.get(0).location() : location));
    }
    Limits.checkInputs(matches.stream().map(match -> match.location().label()).toList());
    // As when the shell expands the glob, folders above a match say nothing about it.
    return InParallel.map(
        matches.size(),
        i ->
            input(
                List.of(new FileListing.Found(matches.get(i).location(), Map.of())),
                matches.get(i).location()));
  }

  private FileInput spooled(InputStream in, String label, String name) {
    try {
      ScratchDirectory spool = ScratchDirectory.temporary(label, terminal);
      try {
        try (OutputStream out = ScratchDirectory.create(spool.directory(), "input")) {
          in.transferTo(out);
        }
        StoredFile copy = spool.directory().child("input").labelled(label).stat();
        return input(name, label, parts.open(copy, FileName.of(name), Map.of()), spool);
      } catch (IOException | RuntimeException e) {
        spool.close();
        throw e;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(
          new IOException("cannot keep a temporary copy of " + label + ": " + Location.reason(e)));
    }
  }

  private FileInput input(List<FileListing.Found> matches, Location whole) throws IOException {
    return input(whole.name(), whole.label(), parts.open(matches), null);
  }

  private FileInput input(
      String name, String label, List<InputPart> opened, @Nullable ScratchDirectory spool) {
    if (opened.isEmpty()) {
      throw new UserException("every file of " + label + " is empty");
    }
    PartLayout layout = new PartLayout(opened);
    ColumnTypes types = new ColumnTypes(label, layout, table.options(), others, terminal::warn);
    return new FileInput(table, FileName.of(name).stem(), label, layout, types, spool);
  }
}
