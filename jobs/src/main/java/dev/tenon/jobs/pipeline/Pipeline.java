package dev.tenon.jobs.pipeline;

import dev.tenon.schemas.Choices;
import dev.tenon.schemas.UserException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What to read, join and write. Every table that is named exists, and none depends on itself.
 *
 * @param tables by name, each after the tables that it reads
 * @param flink Flink options
 */
public record Pipeline(
    String name,
    Map<String, TableDefinition> tables,
    List<Output> outputs,
    @Nullable SessionsDefinition sessions,
    LiveSettings live,
    Map<String, String> flink) {

  /** The table that a user named; an unknown name is refused. */
  public TableDefinition table(String table) {
    TableDefinition definition = tables.get(table);
    if (definition == null) {
      throw new UserException("there is no table " + UserException.quote(table))
          .hint("the tables are " + Choices.offer(table, tables.keySet()));
    }
    return definition;
  }

  /** Whether a table ends, as it does when all its sources do. */
  public boolean ends(String table) {
    return withInputs(List.of(table)).stream()
        .noneMatch(t -> t.step() instanceof Source source && source.isEndless());
  }

  /** Whether the pipeline runs as a batch. */
  public boolean ends() {
    return sessions == null && outputs.stream().allMatch(output -> ends(output.table()));
  }

  /** The named tables and all that they read, each after its own inputs. */
  public List<TableDefinition> withInputs(Collection<String> names) {
    Set<String> found = new HashSet<>();
    Deque<String> open = new ArrayDeque<>(names);
    while (!open.isEmpty()) {
      String next = open.pop();
      if (found.add(next)) {
        open.addAll(table(next).step().inputs());
      }
    }
    return tables.values().stream().filter(table -> found.contains(table.name())).toList();
  }

  public String rejectsTopic() {
    return name + ".rejects";
  }

  public String sessionCommandsTopic() {
    return name + ".session-commands";
  }

  public String sessionRowsTopic() {
    return name + ".session-rows";
  }

  /** Only the name: settings hold secrets. */
  @Override
  public String toString() {
    return name;
  }
}
