package dev.tenon.jobs.plan;

import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.run.Cluster;
import dev.tenon.jobs.run.RunOptions;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.batch.BatchSettings;
import dev.tenon.operators.batch.WrongGuess;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.Index;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.text.Typing;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A checked pipeline's plan, as {@code explain} prints it. */
public record Explanation(Pipeline pipeline, List<TablePlan> tables) {
  private static final int MOST_COLUMNS = 200;

  /** Plans every table, whether or not an output needs it, and runs nothing. */
  public static Explanation of(Pipeline pipeline, Terminal terminal) {
    Map<String, Typing> last = new LinkedHashMap<>();
    pipeline.tables().keySet().forEach(name -> last.put(name, Typing.NEVER));
    pipeline.tables().values().forEach(table -> table.step().inputs().forEach(last::remove));
    BatchOutputs.tables(pipeline, terminal)
        .forEach((table, typing) -> last.merge(table, typing, Typing::orMore));
    List<String> endless =
        pipeline.tables().keySet().stream().filter(name -> !pipeline.ends(name)).toList();
    endless.forEach(
        name ->
            pipeline.table(name).step().inputs().forEach(input -> last.put(input, Typing.ALWAYS)));
    if (pipeline.sessions() != null) {
      pipeline.sessions().joinable().forEach(name -> last.put(name, Typing.ALWAYS));
    }
    endless.forEach(last::remove);
    StreamExecutionEnvironment env =
        Cluster.environment(RunOptions.DEFAULT, pipeline.flink(), BatchSettings.defaults());
    try (BatchPlanner planner = new BatchPlanner(pipeline, env, terminal, last)) {
      planner.beginDryRun();
      if (pipeline.ends()) {
        // No job will check a type that is guessed here.
        Set<WrongGuess.Guess> guesses = planner.sources().worthGuessing();
        guesses.remove(WrongGuess.Guess.TEXT);
        planner.startOver(env, guesses);
      }
      last.keySet().forEach(pipeline.ends() ? planner::table : planner::versions);
      List<TablePlan> plans = new ArrayList<>(planner.plans());
      if (!pipeline.ends() || !endless.isEmpty()) {
        plans.addAll(LivePlanner.explain(pipeline, planner.plans(), terminal));
      }
      return new Explanation(pipeline, plans);
    }
  }

  public TableSchema schema(String table) {
    String name = pipeline.table(table).name();
    return tables.stream()
        .filter(plan -> plan.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new UserException(name + " is several inputs, each with its own schema"))
        .schema();
  }

  public void print(PrintWriter out) {
    List<String> lines = new ArrayList<>();
    lines.add(
        pipeline.name()
            + (pipeline.ends()
                ? ": runs as a batch"
                : ": runs until stopped, with " + pipeline.live()));
    for (TablePlan table : tables) {
      lines.add("");
      lines.add(table.name());
      table.notes().stream().flatMap(String::lines).forEach(note -> lines.add("  " + note));
      TableDefinition definition = pipeline.tables().get(table.name());
      if (definition != null && definition.where() != null) {
        lines.add("  where " + definition.where().text().strip());
      }
      addSchema(table.schema(), lines);
    }
    lines.add("");
    pipeline.outputs().forEach(output -> lines.add(output.table() + " -> " + output.target()));
    lines.forEach(line -> out.println(Terminal.printable(line)));
  }

  private static void addSchema(TableSchema schema, List<String> lines) {
    if (!schema.key().isEmpty()) {
      lines.add("  key: " + String.join(", ", schema.key()));
    }
    if (schema.time() != null) {
      lines.add("  time: " + schema.time());
    }
    if (schema.index() instanceof Index.Levels index) {
      lines.add(
          "  index: "
              + index.levels().stream().map(Index.Level::column).collect(Collectors.joining(", ")));
    }
    lines.add("  columns:");
    List<Column> shown = schema.columns().subList(0, Math.min(schema.width(), MOST_COLUMNS));
    int widest = shown.stream().mapToInt(column -> column.name().length()).max().orElse(0);
    shown.forEach(
        column ->
            lines.add(
                "    "
                    + column.name()
                    + " ".repeat(widest - column.name().length() + 2)
                    + typeOf(column)));
    if (shown.size() < schema.width()) {
      lines.add("    and " + (schema.width() - shown.size()) + " more columns");
    }
  }

  static String typeOf(Column column) {
    return column.is(TextForm.Kind.UNREAD) ? "text, as written" : column.typeName();
  }
}
