package dev.tenon.server.table;

import dev.tenon.jobs.kafka.format.RecordFormats;
import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.plan.Explanation;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.watch.Watch;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.values.TypeFamily;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * One of the pipeline's tables, as viewers know it.
 *
 * @param schema the columns of its topic if it has one, and else those of the plan
 * @param topic null if the job writes it to no topic and reads it from none
 * @param joined the columns that a ticket gets from it; null if it is not joinable
 */
public record ServedTable(
    String name, TableSchema schema, @Nullable KafkaTable topic, @Nullable TableSchema joined) {

  /** Every table that has a topic or is joinable, by name and in the pipeline's order. */
  public static Map<String, ServedTable> allOf(Pipeline pipeline, Terminal terminal) {
    Explanation plan = Explanation.of(pipeline, terminal);
    List<String> joinable =
        pipeline.sessions() == null ? List.of() : pipeline.sessions().joinable();
    Map<String, ServedTable> tables = new LinkedHashMap<>();
    for (String name : pipeline.tables().keySet()) {
      KafkaTable topic = Watch.topicOf(pipeline, name, () -> plan).orElse(null);
      TableSchema joined = joinable.contains(name) ? plan.schema(name) : null;
      if (topic != null) {
        TableSchema stored = RecordFormats.schema(name, topic);
        boolean isSource = topic.equals(pipeline.table(name).step());
        tables.put(
            name,
            new ServedTable(
                name, isSource ? stored : typed(stored, plan.schema(name)), topic, joined));
      } else if (joined != null) {
        tables.put(name, new ServedTable(name, joined, null, joined));
      }
    }
    return tables;
  }

  /**
   * An output's columns, with a log's time. A file's numbers and times come as text in JSON, but
   * sort by value.
   */
  private static TableSchema typed(TableSchema stored, TableSchema planned) {
    List<Column> columns = new ArrayList<>(stored.columns());
    for (int i = 0; i < columns.size(); i++) {
      Column column = planned.column(i);
      TextForm form = column.text();
      if (form != null
          && TypeFamily.of(stored.column(i)) == TypeFamily.TEXT
          && !column.type().is(LogicalTypeFamily.CHARACTER_STRING)) {
        boolean asWritten =
            column.type().is(LogicalTypeFamily.DATETIME) && !column.is(TextForm.Kind.DECLARED);
        columns.set(
            i,
            new Column(column.name(), column.type(), asWritten ? form : TextForm.of(form.kind())));
      }
    }
    TableSchema typed = stored.withColumns(columns);
    return typed.key().isEmpty() && planned.time() != null ? typed.withTime(planned.time()) : typed;
  }
}
