package dev.tenon.server.viewer;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.TypeFamily;
import dev.tenon.server.table.ServedTable;
import java.util.Map;

/** The first message to each viewer: what there is to see. */
final class Greeting {
  private Greeting() {}

  static ObjectNode of(Pipeline pipeline, Map<String, ServedTable> served) {
    ObjectNode hello = Subscription.message("hello").put("pipeline", pipeline.name());
    ArrayNode tables = hello.putArray("tables");
    for (TableDefinition definition : pipeline.tables().values()) {
      ObjectNode table = tables.addObject().put("name", definition.name());
      definition.step().inputs().forEach(table.putArray("inputs")::add);
      ServedTable shown = served.get(definition.name());
      if (shown != null && shown.topic() != null) {
        describe(shown.schema(), table.putObject("grid").put("topic", shown.topic().topic()));
      }
      if (shown != null && shown.joined() != null) {
        describe(shown.joined(), table.putObject("ticket"));
      }
    }
    hello
        .putObject("limits")
        .put("rows", ViewerLimits.VIEWPORT_ROWS)
        .put("columns", ViewerLimits.VIEWPORT_COLUMNS)
        .put("lines", ViewerLimits.TICKET_LINES);
    return hello;
  }

  private static void describe(TableSchema schema, ObjectNode into) {
    schema.key().forEach(into.putArray("key")::add);
    ArrayNode columns = into.putArray("columns");
    for (Column column : schema.columns()) {
      columns
          .addObject()
          .put("name", column.name())
          .put("type", column.typeName())
          .put("family", Choices.spell(TypeFamily.of(column)));
    }
  }
}
