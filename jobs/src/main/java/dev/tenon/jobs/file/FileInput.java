package dev.tenon.jobs.file;

import dev.tenon.jobs.file.discover.InputPart;
import dev.tenon.jobs.file.format.ScratchDirectory;
import dev.tenon.jobs.file.infer.ColumnTypes;
import dev.tenon.jobs.file.infer.OtherInputs;
import dev.tenon.jobs.file.infer.PartLayout;
import dev.tenon.jobs.file.options.FileFormat;
import dev.tenon.jobs.file.options.FileTable;
import dev.tenon.jobs.file.options.ReadOptions;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.WrongGuess;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Index;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.Typing;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A table in a file, a directory of parts, the matches of a glob, or a stream. It holds no file
 * open.
 */
public final class FileInput implements AutoCloseable {
  private static final long PIECE_BYTES = 8 << 20;

  private final FileTable table;
  private final String name;
  private final String label;
  private final PartLayout layout;
  private final ColumnTypes types;
  private final @Nullable ScratchDirectory spool;

  /** What the matches of a glob are. */
  public enum Grouping {
    ONE_TABLE,
    EACH_MATCH
  }

  FileInput(
      FileTable table,
      String name,
      String label,
      PartLayout layout,
      ColumnTypes types,
      @Nullable ScratchDirectory spool) {
    this.table = table;
    this.name = name;
    this.label = label;
    this.layout = layout;
    this.types = types;
    this.spool = spool;
  }

  /**
   * Finds a table's files and reads their headers or footers. A stream is copied to a temporary
   * file.
   */
  public static List<FileInput> open(FileTable table, Grouping grouping, Terminal terminal) {
    return open(table, grouping, terminal, OtherInputs.NONE);
  }

  /** Opens one of several tables. */
  public static List<FileInput> open(
      FileTable table, Grouping grouping, Terminal terminal, OtherInputs others) {
    return new InputOpener(table, terminal, others, PIECE_BYTES).open(grouping);
  }

  /** The file's name without extensions. */
  public String name() {
    return name;
  }

  /** The path as the user wrote it. */
  public String label() {
    return label;
  }

  /**
   * The table's columns and their roles. Text columns that the user gave a type or a role, and
   * those for which the caller asks, are typed by all their values; each is scanned only once.
   */
  public TableSchema schema(Function<String, Typing> typing) {
    TableSchema roles =
        withRoles(TableSchema.of(label, layout.names().stream().map(Column::unread).toList()));
    Set<String> withRole = columnsWithRoles(roles);
    List<String> names = layout.names();
    try {
      return roles.withColumns(
          types.columns(
              column -> {
                String own = names.get(column);
                Typing ofRole =
                    own.equals(roles.time())
                        ? Typing.AS_TIME
                        : withRole.contains(own) ? Typing.ALWAYS : Typing.NEVER;
                return ofRole.orMore(typing.apply(own));
              }));
    } catch (UserException e) {
      throw table.options().advise(e);
    }
  }

  /**
   * Lets a CSV input be cut and typed without a pass over it, or no longer. Its source then throws
   * a {@link WrongGuess} or a refusal unless the guesses hold. Returns whether it will guess.
   */
  public boolean guess(boolean allowed) {
    // Rows outside a range are not read, but have a say in the types.
    boolean guessing =
        allowed
            && table.filter().rowRange() == null
            && layout.parts().stream()
                .allMatch(
                    part -> part.format() == FileFormat.CSV || part.format() == FileFormat.TSV);
    layout.parts().forEach(part -> part.content().guessCuts(guessing));
    types.guess(guessing);
    return guessing;
  }

  /** Whether the input had a column that the user renamed. */
  public boolean hasRenamed(String oldName) {
    return layout.parts().stream().anyMatch(part -> part.renamed().contains(oldName));
  }

  private TableSchema withRoles(TableSchema plain) {
    TableSchema schema = plain.withKey(table.key()).withIndex(index(plain));
    schema = table.time() == null ? schema : schema.withTime(table.time());
    return table.series() == null ? schema : schema.withSeries(table.series());
  }

  private Index index(TableSchema plain) {
    Index stored = layout.parts().get(0).schema().index();
    if (table.index().isEmpty()) {
      return stored;
    }
    List<Index.Level> known = stored instanceof Index.Levels levels ? levels.levels() : List.of();
    return new Index.Levels(
        Arrays.stream(plain.positions(table.index(), "index by"))
            .mapToObj(layout.names()::get)
            .map(
                column ->
                    known.stream()
                        .filter(level -> level.column().equals(column))
                        .findFirst()
                        .orElse(new Index.Level(column, true, null)))
            .toList());
  }

  public static Set<String> columnsWithRoles(TableSchema schema) {
    Set<String> names = new HashSet<>(schema.key());
    if (schema.time() != null) {
      names.add(schema.time());
    }
    if (schema.index() instanceof Index.Levels index) {
      index.levels().forEach(level -> names.add(level.column()));
    }
    return names;
  }

  public BatchTable.Size size() {
    return layout.parts().stream()
        .map(part -> part.content().size())
        .reduce(BatchTable.Size::plus)
        .orElseThrow();
  }

  /** Its name, and each file's path, format, size, modification time and metadata. */
  public Map<String, Object> report() {
    List<Map<String, Object>> files = new ArrayList<>();
    for (InputPart part : layout.parts()) {
      Map<String, Object> file = new LinkedHashMap<>();
      file.put("path", part.file().label());
      file.put("format", Choices.spell(part.format()));
      file.put("size", part.file().size());
      file.put("modified", Instant.ofEpochMilli(part.file().modified()).toString());
      file.put("metadata", part.content().metadata());
      files.add(file);
    }
    Map<String, Object> report = new LinkedHashMap<>();
    report.put("name", name);
    report.put("files", files);
    return report;
  }

  public PartLayout layout() {
    return layout;
  }

  public ColumnTypes types() {
    return types;
  }

  public ReadOptions options() {
    return table.options();
  }

  @Override
  public void close() {
    if (spool != null) {
      spool.close();
    }
  }
}
