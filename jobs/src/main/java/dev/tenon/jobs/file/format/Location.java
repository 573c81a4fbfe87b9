package dev.tenon.jobs.file.format;

import dev.tenon.schemas.UserException;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.UnsupportedFileSystemSchemeException;

/**
 * A file or directory on one of Flink's file systems. No character of a name means anything here:
 * {@code a b#1?.csv} and {@code ts=09:30} are names like any other.
 *
 * @param label what messages call it
 */
public record Location(String label, URI uri) implements Serializable {
  private static final Pattern WITH_SCHEME =
      Pattern.compile("(?:([a-zA-Z][a-zA-Z0-9+.-]+)://([^/]*)|file:(?=/))(.*)", Pattern.DOTALL);

  /**
   * Where a path that the user wrote is, given the absolute directory or URI that it starts from.
   */
  public static Location resolve(String base, String path) {
    boolean absolute = path.startsWith("/") || WITH_SCHEME.matcher(path).matches();
    String whole = absolute ? path : base + "/" + path;
    Matcher parts = WITH_SCHEME.matcher(whole);
    boolean hasScheme = parts.matches();
    try {
      if (hasScheme && parts.group(1) != null && !parts.group(1).equals("file")) {
        if (parts.group(2).matches(".*:.*@.*")) {
          throw new UserException(
                  "a path must not hold a password, since paths are shown in messages and reports")
              .hint("give it to the file system in a Flink option or the environment");
        }
        String inside = ("/" + parts.group(3)).replaceAll("/+", "/").replaceFirst("(?<=.)/$", "");
        return new Location(
            path, new URI(parts.group(1), parts.group(2), inside, null, null).normalize());
      }
      return of(path, java.nio.file.Path.of(hasScheme ? parts.group(3) : whole));
    } catch (URISyntaxException | InvalidPathException e) {
      throw new UserException(
          UserException.quote(path) + " is not a usable path: " + e.getMessage(), e);
    }
  }

  public static Location of(String label, java.nio.file.Path local) {
    return new Location(label, withPath(URI.create("file:/"), local.toAbsolutePath().toString()));
  }

  private static URI withPath(URI root, String path) {
    try {
      return new URI(root.getScheme(), root.getAuthority(), path, null, null);
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(e);
    }
  }

  public Location labelled(String newLabel) {
    return new Location(newLabel, uri);
  }

  public String name() {
    return uri.getPath().substring(uri.getPath().lastIndexOf('/') + 1);
  }

  public Location child(String name) {
    return new Location(below(label, name), withPath(uri, below(uri.getPath(), name)));
  }

  private static String below(String directory, String name) {
    return directory.isEmpty() || directory.endsWith("/")
        ? directory + name
        : directory + "/" + name;
  }

  /** The directory that holds this, under the same label. The root is its own parent. */
  public Location parent() {
    String path = uri.getPath();
    return new Location(
        label, withPath(uri, path.substring(0, Math.max(1, path.lastIndexOf('/')))));
  }

  /** The path on this machine, for what only it has: links, devices and permissions. */
  public Optional<java.nio.file.Path> local() {
    return uri.getScheme().equals("file")
        ? Optional.of(java.nio.file.Path.of(uri.getPath()))
        : Optional.empty();
  }

  public boolean exists() throws IOException {
    return system().exists(path());
  }

  public boolean isDirectory() throws IOException {
    return exists() && system().getFileStatus(path()).isDir();
  }

  /** The file as it is now. */
  public StoredFile stat() throws IOException {
    FileStatus status = system().getFileStatus(path());
    return StoredFile.of(this, status.getLen(), status.getModificationTime());
  }

  /** A directory's entries, by name. */
  public List<Location> list() throws IOException {
    if (local().isPresent()) {
      // Flink's own listing takes a colon in a name for the end of a scheme.
      try (Stream<java.nio.file.Path> entries = Files.list(local().get())) {
        return entries
            .map(entry -> entry.getFileName().toString())
            .sorted()
            .map(this::child)
            .toList();
      }
    }
    return Arrays.stream(system().listStatus(path()))
        .map(status -> status.getPath().getName())
        .sorted()
        .map(this::child)
        .toList();
  }

  public FSDataInputStream open() throws IOException {
    return system().open(path());
  }

  /** Makes the file, or empties it. */
  public OutputStream create() throws IOException {
    return system().create(path(), FileSystem.WriteMode.OVERWRITE);
  }

  public void makeDirectories() throws IOException {
    if (!system().mkdirs(path())) {
      throw new IOException("no directory can be made in " + parent().uri.getPath());
    }
  }

  /** Renames this in one step where the file system can, replacing a file at the target. */
  public void moveTo(Location target) throws IOException {
    if (local().isPresent()) {
      // Flink's own rename first deletes the target.
      Files.move(local().get(), target.local().orElseThrow(), StandardCopyOption.ATOMIC_MOVE);
    } else if (!system().rename(path(), target.path())) {
      throw new IOException("the file system refused to rename " + uri.getPath());
    }
  }

  /** Deletes this and all below it, if it is there. */
  public void delete() throws IOException {
    system().delete(path(), true);
  }

  /** A refusal of this file, for a failure to read it. */
  public UserException unreadable(IOException failure) {
    return new UserException("cannot read " + label + ": " + reason(failure), failure);
  }

  /** A failure's cause in words, without the path that the JDK puts in front. */
  public static String reason(IOException failure) {
    if (failure instanceof EOFException) {
      return "it ends too early, as if cut short";
    }
    if (failure instanceof AccessDeniedException) {
      return "permission denied";
    }
    if (failure instanceof UnsupportedFileSystemSchemeException) {
      return "no file system is installed for its scheme\n  put Flink's plugin for it in a folder under $FLINK_PLUGINS_DIR";
    }
    String message = Objects.toString(failure.getMessage(), failure.getClass().getSimpleName());
    if (failure instanceof FileNotFoundException || failure instanceof NoSuchFileException) {
      return message.endsWith(")")
          ? message.substring(message.lastIndexOf('(') + 1, message.length() - 1)
          : "there is no such file or directory";
    }
    return message;
  }

  private Path path() {
    return new Path(uri);
  }

  private FileSystem system() throws IOException {
    return FileSystem.get(uri);
  }
}
