package dev.tenon.jobs.feed;

import dev.tenon.jobs.file.FileInput;
import dev.tenon.jobs.file.FileRows;
import dev.tenon.jobs.file.options.FileTable;
import dev.tenon.jobs.file.options.ReadOptions;
import dev.tenon.jobs.kafka.format.RecordFormats;
import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.json.JsonRowReader;
import dev.tenon.schemas.text.Typing;
import dev.tenon.schemas.values.JsonPrinter;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Writes a file's rows to a table's topic. The file is read twice, first only to check it, so that
 * a bad row leaves the topic as it was.
 */
public final class FilePublisher {
  private final TableSchema target;
  private final TableSchema file;
  private final JsonPrinter printer;
  private final JsonRowReader reader;

  /** Rows go by way of JSON, which takes any file's types to the table's as a topic's are taken. */
  private FilePublisher(
      TableSchema target, TableSchema file, @Nullable ZoneId zone, Terminal terminal) {
    this.target = target;
    this.file = file;
    List<Column> renamed = new ArrayList<>(file.columns());
    Set<Integer> used = new LinkedHashSet<>();
    for (Column column : target.columns()) {
      int position = positionFor(column, terminal);
      if (position >= 0 && used.add(position)) {
        Column found = file.column(position);
        boolean holdsJson = found.text() != null && !column.type().getChildren().isEmpty();
        renamed.set(
            position,
            new Column(
                column.name(),
                found.type(),
                holdsJson ? TextForm.of(TextForm.Kind.JSON) : found.text()));
      }
    }
    List<String> unused =
        IntStream.range(0, file.width())
            .filter(i -> !used.contains(i))
            .mapToObj(i -> file.column(i).name())
            .toList();
    if (used.isEmpty()) {
      throw new UserException(
              "%s has none of the columns of %s".formatted(file.label(), target.label()))
          .hint("those are " + Choices.offer("", target.names()));
    }
    if (!unused.isEmpty()) {
      terminal.warn(
          "%s does not have these columns, which are left out: %s"
              .formatted(target.label(), Choices.offer("", unused)));
    }
    printer =
        new JsonPrinter(
            file.withColumns(renamed), used.stream().mapToInt(Integer::intValue).toArray());
    reader = new JsonRowReader(target.columns(), zone);
  }

  public static void run(Pipeline pipeline, String name, FileTable source, Terminal terminal) {
    TableDefinition definition = pipeline.table(name);
    if (!(definition.step() instanceof KafkaTable table)) {
      throw new UserException("cannot feed " + name + ": it is not read from Kafka")
          .at(definition.place());
    }
    TableSchema target = RecordFormats.schema(name, table);
    FileTable typed = withTypesOf(target, table.zone(), source);
    long[] rows = {0};
    try (FileInput input = FileInput.open(typed, FileInput.Grouping.ONE_TABLE, terminal).get(0)) {
      FilePublisher feed =
          new FilePublisher(
              target, input.schema(column -> Typing.NEVER), typed.options().zone(), terminal);
      try (TablePublisher topic = new TablePublisher(name, table, pipeline.live())) {
        FileRows.visit(input, feed.file, row -> topic.check(feed.convert(row)));
        FileRows.visit(
            input,
            feed.file,
            row -> {
              topic.put(feed.convert(row));
              rows[0]++;
            });
      }
    }
    terminal.say(
        String.format(
            Locale.ROOT,
            "wrote %,d %s to topic %s",
            rows[0],
            rows[0] == 1 ? "row" : "rows",
            table.topic()));
  }

  /** The file's reader then settles decimal commas and the order of dates by each whole column. */
  private static FileTable withTypesOf(
      TableSchema target, @Nullable ZoneId zone, FileTable source) {
    Map<String, LogicalType> types = new HashMap<>();
    target.columns().stream()
        .filter(
            column ->
                column.type().isAnyOf(LogicalTypeFamily.NUMERIC, LogicalTypeFamily.DATETIME)
                    || column.type().is(LogicalTypeRoot.BOOLEAN))
        .forEach(column -> types.put(column.name(), column.type()));
    ReadOptions given = source.options();
    return FileTable.of(
        source.path(),
        source.base(),
        given.withTypes(types, given.zone() != null ? given.zone() : zone));
  }

  /** -1 if the file lacks a column that may be null. */
  private int positionFor(Column column, Terminal terminal) {
    if (!column.type().isNullable()
        || target.key().contains(column.name())
        || column.name().equals(target.time())) {
      return file.position(column.name(), "feed");
    }
    OptionalInt found = file.find(column.name());
    if (found.isEmpty()) {
      terminal.warn(
          "%s has no column %s, which will be null"
              .formatted(file.label(), UserException.quote(column.name())));
    }
    return found.orElse(-1);
  }

  private RowData convert(RowData row) {
    return GenericRowData.of(reader.read(printer.bytes(row)));
  }
}
