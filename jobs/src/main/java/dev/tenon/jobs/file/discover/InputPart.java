package dev.tenon.jobs.file.discover;

import dev.tenon.jobs.file.format.Part;
import dev.tenon.jobs.file.format.StoredFile;
import dev.tenon.jobs.file.options.FileFormat;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Index;
import dev.tenon.schemas.TableSchema;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;

/**
 * One opened file of an input.
 *
 * @param schema that of the content, with the user's new names
 * @param folders the values of the {@code name=value} folders above it; an empty one is null
 * @param renamed those of the user's old names that it had
 */
public record InputPart(
    StoredFile file,
    FileFormat format,
    Part content,
    TableSchema schema,
    Map<String, String> folders,
    Set<String> renamed) {
  static InputPart of(
      StoredFile file,
      FileFormat format,
      Part content,
      Map<String, String> folders,
      Map<String, String> renames) {
    TableSchema own = content.schema();
    Map<String, String> names = new HashMap<>();
    Set<String> renamed = new HashSet<>();
    renames.forEach(
        (old, name) -> {
          OptionalInt position = own.find(old);
          if (position.isPresent() || folders.containsKey(old)) {
            names.put(position.isPresent() ? own.column(position.getAsInt()).name() : old, name);
            renamed.add(old);
          }
        });
    Map<String, String> newFolders = new LinkedHashMap<>();
    folders.forEach((name, value) -> newFolders.put(names.getOrDefault(name, name), value));
    return new InputPart(
        file, format, content, names.isEmpty() ? own : renamed(own, names), newFolders, renamed);
  }

  private static TableSchema renamed(TableSchema table, Map<String, String> names) {
    TableSchema renamed =
        table.withColumns(
            table.columns().stream()
                .map(column -> column.named(names.getOrDefault(column.name(), column.name())))
                .toList());
    return table.index() instanceof Index.Levels index
        ? renamed.withIndex(
            new Index.Levels(
                index.levels().stream()
                    .map(
                        level ->
                            names.containsKey(level.column())
                                ? new Index.Level(names.get(level.column()), true, level.zone())
                                : level)
                    .toList()))
        : renamed;
  }

  public List<Column> columns() {
    return schema.columns();
  }

  /** The filter is shown the columns under their new names. */
  public List<FilePiece> pieces(Part.RangeFilter filter) {
    List<Column> own = content.schema().columns();
    Part.RangeFilter byOldNames =
        renamed.isEmpty()
            ? filter
            : (column, least, greatest) ->
                filter.mayMatch(schema.column(own.indexOf(column)), least, greatest);
    try {
      return content.pieces(byOldNames).stream()
          .map(piece -> new FilePiece(file, schema, piece))
          .toList();
    } catch (IOException e) {
      throw file.location().unreadable(e);
    }
  }
}
