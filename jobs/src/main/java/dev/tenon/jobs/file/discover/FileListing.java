package dev.tenon.jobs.file.discover;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.file.format.Location;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Finds the files that a path stands for, in path order. */
public final class FileListing {
  /** Marks a directory whose parts are being replaced, where that takes more than one step. */
  public static final String UNFINISHED = "_UNFINISHED";

  private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");
  private static final String NULL_FOLDER = "__HIVE_DEFAULT_PARTITION__";

  /**
   * A file or directory that a path led to.
   *
   * @param folders the {@code name=value} folders on the way; an empty value is null
   */
  public record Found(Location location, Map<String, String> folders) {
    private Found below(Location child) throws IOException {
      return new Found(
          child,
          child.name().contains("=") && child.isDirectory()
              ? withFolder(folders, child.name())
              : folders);
    }
  }

  /** Adds the value that a folder gives a column, if its name is {@code name=value}. */
  static Map<String, String> withFolder(Map<String, String> folders, String name) {
    int equals = name.indexOf('=');
    if (equals <= 0) {
      return folders;
    }
    Map<String, String> more = new LinkedHashMap<>(folders);
    String value = name.substring(equals + 1);
    more.put(
        unescaped(name.substring(0, equals)), value.equals(NULL_FOLDER) ? "" : unescaped(value));
    return more;
  }

  private FileListing() {}

  /** What a path names. It is a glob only if nothing has that very name. */
  public static List<Found> matches(String base, String path) throws IOException {
    Location literal = Location.resolve(base, path);
    if (literal.exists()) {
      return List.of(new Found(literal, Map.of()));
    }
    Matcher wildcard = WILDCARD.matcher(path);
    if (!wildcard.find()) {
      throw new UserException("cannot read " + path + ": there is no such file");
    }
    int fixed = path.lastIndexOf('/', wildcard.start()) + 1;
    Map<URI, Found> found = new LinkedHashMap<>();
    List<String> segments =
        Arrays.stream(path.substring(fixed).split("/", -1))
            .filter(segment -> !segment.isEmpty())
            .toList();
    expand(
        new Found(Location.resolve(base, path.substring(0, fixed)), Map.of()), segments, 0, found);
    if (found.isEmpty()) {
      throw new UserException("cannot read " + path + ": no file matches it");
    }
    // A separator that sorts first keeps each directory's entries together.
    return found.values().stream()
        .sorted(Comparator.comparing(match -> match.location.uri().getPath().replace('/', '\0')))
        .toList();
  }

  private static void expand(Found at, List<String> segments, int depth, Map<URI, Found> found)
      throws IOException {
    if (segments.isEmpty()) {
      found.put(at.location.uri(), at);
      return;
    }
    if (!at.location.isDirectory()) {
      return;
    }
    checkDirectory(at, depth, true);
    String segment = segments.get(0);
    List<String> rest = segments.subList(1, segments.size());
    if (at.location.child(segment).exists()) {
      expand(at.below(at.location.child(segment)), rest, depth + 1, found);
      return;
    }
    boolean anyDepth = segment.equals("**") && !rest.isEmpty();
    if (anyDepth) {
      expand(at, rest, depth, found);
    }
    PathMatcher matcher = matcher(segment);
    for (Location child : at.location.list()) {
      if ((!isHidden(child.name()) || isHidden(segment))
          && matcher.matches(Path.of(child.name()))) {
        expand(at.below(child), anyDepth ? segments : rest, depth + 1, found);
      }
    }
  }

  private static PathMatcher matcher(String segment) {
    try {
      return FileSystems.getDefault().getPathMatcher("glob:" + segment);
    } catch (PatternSyntaxException notAGlob) {
      return name -> false;
    }
  }

  /** The file itself, or the parts below a directory. */
  static List<Found> files(Found match) throws IOException {
    List<Found> files = new ArrayList<>();
    collect(match, 0, files);
    if (files.isEmpty()) {
      throw new UserException(
          "cannot read " + match.location.label() + ": the directory has no files");
    }
    return files;
  }

  private static void collect(Found at, int depth, List<Found> files) throws IOException {
    if (!at.location.isDirectory()) {
      files.add(at);
      return;
    }
    checkDirectory(at, depth, depth == 0);
    for (Location child : at.location.list()) {
      if (!isHidden(child.name())) {
        collect(at.below(child), depth + 1, files);
      }
    }
  }

  /**
   * Refuses a directory whose files are not a table as they stand.
   *
   * @param entered whether the search starts in it, so that the folders above it are unchecked
   */
  private static void checkDirectory(Found at, int depth, boolean entered) throws IOException {
    LakeTables.refuse(
        at.location, entered ? LakeTables.kindAround(at.location) : LakeTables.kind(at.location));
    if (at.location.child(UNFINISHED).exists()) {
      throw new UserException(
              "cannot read "
                  + at.location.label()
                  + ": a run is replacing its parts, or was killed while it did")
          .hint("let that run finish, or run it again");
    }
    // Stops a link that leads back to its own directory, before the system takes it for missing.
    if (depth > Limits.NESTING / 2) {
      throw new UserException(
          "cannot read "
              + at.location.label()
              + ": the folders are nested too deep, or a link makes a loop");
    }
  }

  /**
   * A folder such as {@code _day=mon} is data, although it starts like {@code _SUCCESS}. Excel
   * marks an open workbook with {@code ~$}.
   */
  static boolean isHidden(String name) {
    return name.startsWith(".")
        || name.startsWith("~$")
        || (name.startsWith("_") && !name.contains("="));
  }

  private static String unescaped(String text) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException notEscaped) {
      return text;
    }
  }
}
