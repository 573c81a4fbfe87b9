package dev.tenon.jobs.file.write;

import dev.tenon.jobs.file.discover.FileListing;
import dev.tenon.jobs.file.discover.StreamPaths;
import dev.tenon.jobs.file.format.Location;
import dev.tenon.jobs.file.format.ScratchDirectory;
import dev.tenon.jobs.file.options.FileTarget;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.jspecify.annotations.Nullable;

/** Where an output ends up, checked before any work and changed only by the last step. */
public sealed interface Destination {
  /** What messages call it. */
  String label();

  /** A place for its unfinished files. */
  ScratchDirectory scratch(Terminal terminal) throws IOException;

  static Destination of(FileTarget output) throws IOException {
    String path = output.path();
    if (path.isEmpty()) {
      throw new UserException("the path of an output is empty");
    }
    if (StreamPaths.isStandardOutput(path)) {
      return new Stream("standard output", null);
    }
    Location location = Location.resolve(output.base(), path);
    Optional<Path> stream = StreamPaths.at(location);
    if (stream.isPresent()) {
      return new Stream(path, stream.get());
    }
    Stored stored =
        new Stored(
            location.local().isPresent()
                ? Location.of(path, followLinks(location.local().get()))
                : location,
            path.endsWith("/"));
    stored.check();
    return stored;
  }

  /** The file that a path leads to, which need not exist yet, so that a link stays a link. */
  private static Path followLinks(Path path) throws IOException {
    Path at = path;
    for (int links = 0; !Files.exists(at) && Files.isSymbolicLink(at); links++) {
      if (links == Limits.NESTING) {
        throw new IOException("its links make a loop");
      }
      at = at.resolveSibling(Files.readSymbolicLink(at));
    }
    return Files.exists(at) ? at.toRealPath() : at;
  }

  /**
   * Something that can only be written to.
   *
   * @param device null for standard output
   */
  record Stream(String label, @Nullable Path device) implements Destination {
    @Override
    public ScratchDirectory scratch(Terminal terminal) throws IOException {
      return ScratchDirectory.temporary(label, terminal);
    }

    public OutputStream open(Terminal terminal) throws IOException {
      return new BufferedOutputStream(
          device == null
              ? CloseShieldOutputStream.wrap(terminal.out())
              : new FileOutputStream(device.toFile(), true),
          64 << 10);
    }
  }

  /** A file or a directory of parts, which is replaced by renaming where that is one step. */
  record Stored(Location location, boolean parts) implements Destination {
    private static final Pattern PART =
        Pattern.compile(
            FileListing.UNFINISHED
                + "|part-\\d+.*|_SUCCESS|\\.(part-\\d+.*|_SUCCESS)\\.crc|\\.DS_Store");

    @Override
    public String label() {
      return location.label();
    }

    @Override
    public ScratchDirectory scratch(Terminal terminal) throws IOException {
      ScratchDirectory scratch = ScratchDirectory.in(nearestExisting());
      // The new rows are kept from anyone who cannot read the old ones.
      Set<PosixFilePermission> old = permissions().orElse(EnumSet.allOf(PosixFilePermission.class));
      if (!old.contains(PosixFilePermission.OTHERS_READ)) {
        Files.setPosixFilePermissions(
            scratch.directory().local().orElseThrow(),
            PosixFilePermissions.fromString(
                old.contains(PosixFilePermission.GROUP_WRITE) ? "rwxrwx---" : "rwx------"));
      }
      return scratch;
    }

    /** Those of what is to be replaced, if it exists and has any. */
    private Optional<Set<PosixFilePermission>> permissions() throws IOException {
      Optional<Path> old =
          location
              .local()
              .filter(
                  path ->
                      Files.exists(path)
                          && path.getFileSystem().supportedFileAttributeViews().contains("posix"));
      return old.isEmpty()
          ? Optional.empty()
          : Optional.of(Files.getPosixFilePermissions(old.get()));
    }

    private Location nearestExisting() throws IOException {
      Location at = location.parent();
      while (!at.exists() && !at.equals(at.parent())) {
        at = at.parent();
      }
      return at;
    }

    private void check() throws IOException {
      if (!nearestExisting().isDirectory()) {
        throw refusal(nearestExisting().name() + " is not a directory");
      }
      if (!location.exists()) {
        return;
      }
      if (location.isDirectory() != parts) {
        throw parts
            ? refusal("it is a file, not a directory")
            : refusal("it is a directory")
                .hint("name a file, or end the path with / for part files");
      }
      if (location.local().filter(path -> !Files.isWritable(path)).isPresent()) {
        throw refusal("permission denied");
      }
      for (Location entry : parts ? location.list() : List.<Location>of()) {
        if (!PART.matcher(entry.name()).matches() || entry.isDirectory()) {
          throw refusal(
                  "it would be replaced, and it holds "
                      + entry.name()
                      + ", which is not a part file")
              .hint("name a new or empty directory");
        }
      }
    }

    private UserException refusal(String reason) {
      return new UserException("cannot write " + label() + ": " + reason);
    }

    /** Puts what is finished in place, with the permissions of what was there. */
    public void replaceWith(Location finished, Location aside) throws IOException {
      check();
      if (ObjectStores.holds(location)) {
        if (parts) {
          ObjectStores.replaceParts(location, finished);
        } else {
          ObjectStores.replaceFile(location, finished);
        }
        return;
      }
      if (!location.exists()) {
        location.parent().makeDirectories();
        finished.moveTo(location);
        return;
      }
      Optional<Set<PosixFilePermission>> permissions = permissions();
      if (permissions.isPresent()) {
        Files.setPosixFilePermissions(finished.local().orElseThrow(), permissions.get());
      }
      if (location.local().isPresent() && !parts) {
        finished.moveTo(location);
        return;
      }
      location.moveTo(aside);
      try {
        finished.moveTo(location);
      } catch (IOException e) {
        aside.moveTo(location);
        throw e;
      }
    }
  }
}
