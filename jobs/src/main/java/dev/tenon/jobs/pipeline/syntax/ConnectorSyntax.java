package dev.tenon.jobs.pipeline.syntax;

import dev.tenon.jobs.pipeline.ConnectorOptions;
import dev.tenon.jobs.pipeline.Output;
import dev.tenon.jobs.sql.ConnectorTable;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Durations;
import dev.tenon.schemas.syntax.OptionKey;
import dev.tenon.schemas.syntax.Section;
import dev.tenon.schemas.syntax.TimeKeys;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Reads a table or an output that goes through a Flink SQL connector. */
final class ConnectorSyntax {
  static final OptionKey CONNECTOR =
      OptionKey.of(
          "connector",
          OptionKey.Shape.PAIRS,
          "OPTION=VALUE",
          "The options of a Flink SQL connector on the class path.");

  private ConnectorSyntax() {}

  static ConnectorTable table(String name, Section keys) {
    if (!keys.has("columns")) {
      throw keys.refusal("a connector table needs columns");
    }
    try {
      TableSchema schema = TableSchema.of(name, columns(keys)).withKey(keys.names("key"));
      return ConnectorTable.of(
          options(keys),
          keys.has("time") ? schema.withTime(keys.text("time")) : schema,
          keys.optional("lateness", Durations::parse).orElse(Duration.ofSeconds(1)),
          TimeKeys.zone(keys));
    } catch (UserException e) {
      throw e.at(keys.value("connector").place());
    }
  }

  static Output output(String table, String place, Section keys) {
    return new Output.ToConnector(table, place, options(keys), columns(keys), keys.names("key"));
  }

  private static ConnectorOptions options(Section keys) {
    Map<String, String> options = PipelineFile.flattened(keys.entries("connector"));
    if (!options.containsKey("connector")) {
      throw keys.refusal("the options do not name a connector")
          .hint("write them as in connector: {connector: jdbc, url: .., table-name: ..}");
    }
    return new ConnectorOptions(options);
  }

  private static List<Column> columns(Section keys) {
    return TypeSyntax.columns(keys.entries("columns")).entrySet().stream()
        .map(column -> Column.of(column.getKey(), column.getValue()))
        .toList();
  }
}
