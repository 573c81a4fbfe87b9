package dev.tenon.jobs.file.arrow;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.EpochUnit;
import dev.tenon.schemas.Index;
import dev.tenon.schemas.Provenance;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.TypeFamily;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** The JSON in a footer by which pandas knows a table's index and its columns' dtypes. */
public final class PandasMetadata {
  public static final String KEY = "pandas";

  private static final List<String> UNITS = List.of("s", "ms", "us", "ns");
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern UNNAMED = Pattern.compile("__index_level_\\d+__");

  /** The dtypes that pandas restores from their names alone: those with nulls, and Arrow's. */
  private static final Pattern EXTENSION =
      Pattern.compile("U?Int\\d+|Float\\d+|boolean|str(ing)?|[^<]+\\[pyarrow]");

  private PandasMetadata() {}

  /**
   * The table with the zones, dtypes and index that the metadata gives it. A level without a name
   * gets one that stands in.
   */
  public static TableSchema apply(@Nullable String metadata, TableSchema table) {
    JsonNode root;
    try {
      root = JSON.readTree(metadata == null ? "{}" : metadata);
    } catch (JsonProcessingException e) {
      throw new UserException(table.label() + " has pandas metadata that is not JSON", e);
    }
    Map<String, JsonNode> entries = new HashMap<>();
    for (JsonNode entry : root.path("columns")) {
      entries.putIfAbsent(
          entry.path(entry.has("field_name") ? "field_name" : "name").asText(), entry);
    }
    Function<String, JsonNode> entry = name -> entries.getOrDefault(name, JSON.missingNode());
    return withIndex(
        root,
        entry,
        table.withColumns(
            table.columns().stream()
                .map(column -> described(column, entry.apply(column.name())))
                .toList()));
  }

  private static Column described(Column column, JsonNode entry) {
    String dtype = entry.path("numpy_type").asText();
    return column
        .withProvenance(
            new Provenance(
                column.provenance().form(), EXTENSION.matcher(dtype).matches() ? dtype : null))
        .withZone(zone(entry));
  }

  private static @Nullable String zone(JsonNode entry) {
    return entry.path("metadata").path("timezone").textValue();
  }

  private static TableSchema withIndex(
      JsonNode root, Function<String, JsonNode> entries, TableSchema table) {
    JsonNode index = root.path("index_columns");
    if (index.path(0).path("kind").asText().equals("range")) {
      return table.withIndex(
          new Index.Range(
              index.path(0).path("start").asLong(0), index.path(0).path("step").asLong(1)));
    }
    List<Column> columns = new ArrayList<>(table.columns());
    List<Index.Level> levels = new ArrayList<>();
    for (JsonNode field : index) {
      int position = table.names().indexOf(field.asText());
      if (position < 0) {
        // Other tools drop columns and keep the metadata.
        return table;
      }
      JsonNode entry = entries.apply(field.asText());
      String name = field.asText();
      boolean named =
          !entry.path("name").isNull()
              && !UNNAMED.matcher(entry.path("name").asText(name)).matches();
      String standIn = index.size() == 1 ? "index" : "level_" + levels.size();
      if (!named && UNNAMED.matcher(name).matches() && !table.names().contains(standIn)) {
        name = standIn;
        columns.set(position, columns.get(position).named(name));
      }
      levels.add(new Index.Level(name, named, zone(entry)));
    }
    return levels.isEmpty()
        ? table
        : table.withColumns(columns).withIndex(new Index.Levels(levels));
  }

  /** The metadata for a file with this many rows. */
  public static Map<String, String> of(TableSchema table, long rows) {
    ObjectNode root = JSON.createObjectNode();
    ArrayNode index = root.putArray("index_columns");
    Map<String, Index.Level> levels = new LinkedHashMap<>();
    if (table.index() instanceof Index.Levels labelled) {
      labelled.levels().forEach(level -> levels.put(level.column(), level));
      levels.keySet().retainAll(table.names());
      levels.keySet().forEach(index::add);
    }
    if (levels.isEmpty()) {
      Index.Range range =
          (Index.Range) (table.index() instanceof Index.Range ? table.index() : Index.DEFAULT);
      index
          .addObject()
          .put("kind", "range")
          .putNull("name")
          .put("start", range.start())
          .put("stop", range.start() + rows * range.step())
          .put("step", range.step());
    }
    root.putArray("column_indexes");
    ArrayNode columns = root.putArray("columns");
    table
        .columns()
        .forEach(column -> describe(column, levels.get(column.name()), columns.addObject()));
    root.putObject("creator").put("library", "tenon");
    root.put("pandas_version", "2.0.0");
    return Map.of(KEY, root.toString());
  }

  private static void describe(Column column, Index.@Nullable Level level, ObjectNode entry) {
    LogicalType type = column.type();
    Provenance.Form form = column.provenance().form();
    String numpy =
        form instanceof Provenance.Unsigned unsigned
            ? "uint" + unsigned.bits()
            : form instanceof Provenance.Elapsed elapsed
                ? "timedelta64[" + UNITS.get(elapsed.unit().ordinal()) + "]"
                : switch (type.getTypeRoot()) {
                  case BOOLEAN -> "bool";
                  case TINYINT -> "int8";
                  case SMALLINT -> "int16";
                  case INTEGER -> "int32";
                  case BIGINT -> "int64";
                  case FLOAT -> "float32";
                  case DOUBLE -> "float64";
                  case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                      "datetime64[" + UNITS.get(Math.max(1, EpochUnit.of(type).ordinal())) + "]";
                  default -> "object";
                };
    String pandas =
        switch (type.getTypeRoot()) {
          case CHAR, VARCHAR -> TypeFamily.of(column) == TypeFamily.CLOCK ? "time" : "unicode";
          case BINARY, VARBINARY -> "bytes";
          case DATE -> "date";
          case TIME_WITHOUT_TIME_ZONE -> "time";
          case TIMESTAMP_WITHOUT_TIME_ZONE -> "datetime";
          case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> "datetimetz";
          default -> numpy;
        };
    entry
        .put("name", level == null || level.named() ? column.name() : null)
        .put("field_name", column.name())
        .put("pandas_type", pandas)
        .put("numpy_type", Objects.toString(column.provenance().pandasType(), numpy))
        .putNull("metadata");
    if (Times.isZoned(type)) {
      entry
          .putObject("metadata")
          .put(
              "timezone",
              level == null || level.zone() == null ? column.shownZone() : level.zone());
    }
  }
}
