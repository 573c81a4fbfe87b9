package dev.tenon.jobs.file.discover;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.jobs.file.format.Format;
import dev.tenon.jobs.file.format.InParallel;
import dev.tenon.jobs.file.format.Location;
import dev.tenon.jobs.file.format.Part;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.jobs.file.format.TextContainer;
import dev.tenon.jobs.file.format.Zip;
import dev.tenon.jobs.file.options.Compression;
import dev.tenon.jobs.file.options.FileFormat;
import dev.tenon.jobs.file.options.FileName;
import dev.tenon.jobs.file.options.ReadOptions;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Opens files as the parts of an input: each in its format, and a zip as the files in it. */
public final class PartOpener {
  private static final Pattern NOTES =
      Pattern.compile("(readme|licen[cs]e|notice|disclaimer|checksums?)", Pattern.CASE_INSENSITIVE);

  private final ReadOptions options;
  private final long pieceBytes;
  private final Predicate<String> asked;
  private final Consumer<String> warnings;

  /**
   * @param asked whether the command asks for a column of some name
   * @param warnings called from several threads
   */
  public PartOpener(
      ReadOptions options, long pieceBytes, Predicate<String> asked, Consumer<String> warnings) {
    this.options = options;
    this.pieceBytes = pieceBytes;
    this.asked = asked;
    this.warnings = warnings;
  }

  /** The parts of some files and directories, in order. Empty files among several are left out. */
  public List<InputPart> open(List<FileListing.Found> matches) throws IOException {
    List<FileListing.Found> files = new ArrayList<>();
    for (FileListing.Found match : matches) {
      for (FileListing.Found file : FileListing.files(match)) {
        if (!file.equals(match)) {
          checkIsData(
              file.location().label(),
              FileName.of(file.location().name()),
              "choose the directory's files with a glob such as '*.csv'");
        }
        files.add(file);
      }
    }
    if (files.equals(matches)) {
      warnOfLakeTable(files.get(0).location());
    }
    return InParallel.map(files.size(), i -> open(files.get(i), files.size() > 1)).stream()
        .flatMap(List::stream)
        .toList();
  }

  /** A shell may have expanded a glob that would have been refused. */
  private void warnOfLakeTable(Location file) throws IOException {
    String kind = LakeTables.kindAround(file.parent());
    if (kind != null) {
      warnings.accept(
          "%s is a file of %s table, and may hold rows that the table has deleted"
              .formatted(file.label(), kind));
    }
  }

  /** A file in a directory or zip may be anything, so its format is not guessed. */
  private void checkIsData(String label, FileName name, String otherwise) {
    if (options.format() == null
        && name.format().isEmpty()
        && name.compression() != Compression.ZIP
        && !name.extension().equals("txt")) {
      throw new UserException("cannot tell the format of " + label)
          .hint("give it with --input-format, or " + otherwise);
    }
  }

  private List<InputPart> open(FileListing.Found found, boolean oneOfSeveral) {
    try {
      StoredFile file = found.location().stat();
      return oneOfSeveral && isLeftOut(file.label(), file.size())
          ? List.of()
          : open(file, FileName.of(found.location().name()), found.folders());
    } catch (IOException e) {
      throw found.location().unreadable(e);
    }
  }

  private boolean isLeftOut(String label, long size) {
    if (size == 0) {
      warnings.accept(label + " is empty, and is left out");
    }
    return size == 0;
  }

  /** The parts of one file, which goes by a name that may not be its own. */
  public List<InputPart> open(StoredFile file, FileName name, Map<String, String> folders)
      throws IOException {
    if (file.size() == 0) {
      throw new UserException(file.label() + " is empty");
    }
    if (name.compression() != Compression.ZIP) {
      return List.of(part(file, name, null, folders));
    }
    List<Zip.Entry> entries = Zip.entries(file).stream().filter(PartOpener::isTable).toList();
    if (entries.isEmpty()) {
      throw new UserException("cannot read " + file.label() + ": the zip has no table");
    }
    List<InputPart> parts = new ArrayList<>();
    for (Zip.Entry entry : entries) {
      StoredFile inner = file.labelled(file.label() + "/" + entry.name());
      FileName own = nameOf(entry);
      Map<String, String> all = folders;
      List<String> path = List.of(entry.name().split("/"));
      for (String folder : path.subList(0, path.size() - 1)) {
        all = FileListing.withFolder(all, folder);
      }
      if (entries.size() > 1) {
        checkIsData(inner.label(), own, "unpack the zip");
      }
      if (entries.size() == 1 || !isLeftOut(inner.label(), entry.size())) {
        parts.add(part(inner, own, entry, all));
      }
    }
    return parts;
  }

  private static FileName nameOf(Zip.Entry entry) {
    return FileName.of(entry.name().substring(entry.name().lastIndexOf('/') + 1));
  }

  private static boolean isTable(Zip.Entry entry) {
    FileName name = nameOf(entry);
    return Arrays.stream(entry.name().split("/"))
            .noneMatch(part -> !part.equals(".") && FileListing.isHidden(part))
        && (name.format().isPresent() || !NOTES.matcher(name.stem()).matches());
  }

  private InputPart part(
      StoredFile file, FileName name, Zip.@Nullable Entry entry, Map<String, String> folders) {
    if (options.format() == null && name.isUnreadable()) {
      throw new UserException(
              "cannot read %s: .%s files are not supported"
                  .formatted(file.label(), name.extension()))
          .hint("unpack it, or save it as " + Formats.NAMES);
    }
    FileFormat format = requireNonNullElse(options.format(), name.format().orElse(FileFormat.CSV));
    TextContainer packing = new TextContainer(entry, name.compression());
    if (!packing.isPlain() && !Formats.isText(format)) {
      throw new UserException(
              "cannot read " + file.label() + ": only text formats may be compressed or zipped")
          .hint("unpack it first");
    }
    try {
      Part content =
          Formats.of(format)
              .open(file, new Format.Opening(options, packing, pieceBytes, asked, warnings));
      return InputPart.of(file, format, content, folders, options.renames());
    } catch (IOException e) {
      throw file.location().unreadable(e);
    }
  }
}
