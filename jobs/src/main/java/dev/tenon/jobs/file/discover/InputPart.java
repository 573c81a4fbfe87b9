package dev.tenon.jobs.file.discover;

import dev.tenon.jobs.file.format.Format;
import dev.tenon.jobs.file.format.Part;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.jobs.pipeline.FileFormat;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * One opened file of an input.
 *
 * @param folders the values of the {@code name=value} folders above it; an empty one is null
 */
public record InputPart(
    StoredFile file, FileFormat format, Part content, Map<String, String> folders) {
  public static InputPart open(
      StoredFile file, Map<String, String> folders, FileFormat format, Format.Opening opening) {
    if (file.size() == 0) {
      throw new UserException(file.label() + " is empty");
    }
    if (opening.gzipped() && !Formats.isText(format)) {
      throw new UserException("cannot read " + file.label() + ": only text formats may be gzipped")
          .hint("unpack it first");
    }
    try {
      return new InputPart(file, format, Formats.of(format).open(file, opening), folders);
    } catch (IOException e) {
      throw file.location().unreadable(e);
    }
  }

  public List<Column> columns() {
    return content.schema().columns();
  }

  public List<FilePiece> pieces(Part.RangeFilter filter) {
    try {
      return content.pieces(filter).stream()
          .map(piece -> new FilePiece(file.location(), content.schema(), piece))
          .toList();
    } catch (IOException e) {
      throw file.location().unreadable(e);
    }
  }
}
