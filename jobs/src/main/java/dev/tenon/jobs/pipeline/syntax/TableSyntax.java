package dev.tenon.jobs.pipeline.syntax;

import dev.tenon.jobs.connector.BaseDirectory;
import dev.tenon.jobs.connector.Connector;
import dev.tenon.jobs.pipeline.SqlText;
import dev.tenon.jobs.pipeline.SqlToken;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.sql.query.QueryStep;
import dev.tenon.operators.plan.PlanNode;
import dev.tenon.operators.plan.StepKind;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.Limits;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Durations;
import dev.tenon.schemas.syntax.OptionValue;
import dev.tenon.schemas.syntax.Section;
import dev.tenon.schemas.syntax.TimeKeys;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a pipeline's tables, each after those that it is made from. */
final class TableSyntax {
  private static final int LONGEST_CHAIN = 500;

  private final Map<String, OptionValue.Entry> written = new LinkedHashMap<>();
  private final Map<String, TableDefinition> read = new LinkedHashMap<>();
  private final Map<String, Set<ZoneId>> zones = new HashMap<>();
  private final List<String> open = new ArrayList<>();
  private final BaseDirectory folder;

  TableSyntax(List<OptionValue.Entry> tables, BaseDirectory folder) {
    tables.forEach(table -> written.put(table.key(), table));
    this.folder = folder;
  }

  Map<String, TableDefinition> readAll() {
    written.values().forEach(this::define);
    return read;
  }

  /** The name of a table that exists and has been read. */
  String reference(OptionValue.Scalar mention) {
    return mention.as(
        name -> {
          OptionValue.Entry table = written.get(name);
          if (table == null) {
            throw new UserException("there is no table " + UserException.quote(name))
                .hint("the tables are " + Choices.offer(name, written.keySet()));
          }
          if (open.contains(name)) {
            throw new UserException(
                "tables depend on each other in a cycle: "
                    + String.join(" -> ", open.subList(open.indexOf(name), open.size()))
                    + " -> "
                    + name);
          }
          if (open.size() > LONGEST_CHAIN) {
            throw new UserException(
                "tables are made from each other more than "
                    + LONGEST_CHAIN
                    + " deep, which is the limit");
          }
          define(table);
          return name;
        });
  }

  private void define(OptionValue.Entry table) {
    if (read.containsKey(table.key())) {
      return;
    }
    open.add(table.key());
    Section keys =
        Section.ofKind("the table " + UserException.quote(table.key()), table.value(), Keys.TABLES);
    PlanNode step = step(table.key(), keys);
    SqlText where =
        keys.has("where") ? new SqlText(keys.text("where"), keys.value("where").place()) : null;
    read.put(
        table.key(), new TableDefinition(table.key(), table.place(), step, where, select(keys)));
    open.remove(open.size() - 1);
  }

  private PlanNode step(String name, Section table) {
    Optional<Connector> connector = Connectors.find(table.kind());
    if (connector.isPresent()) {
      zone(name, table, List.of());
      return connector.get().table(name, table, folder);
    }
    if (table.kind().equals("sql")) {
      SqlText sql = new SqlText(table.text("sql"), table.value("sql").place());
      List<String> inputs = tablesIn(sql);
      if (table.has("lateness") && !table.has("time")) {
        throw table.refusal("lateness needs the table's time column: add time: COLUMN");
      }
      return new QueryStep(
          sql,
          inputs,
          table.names("key"),
          table.textOrNull("time"),
          table.optional("lateness", Durations::parse).orElse(Duration.ZERO),
          zone(name, table, inputs));
    }
    Section keys = table.section(table.kind());
    StepKind kind = StepKinds.named(table.kind());
    List<String> inputs = kind.mentions(keys).stream().map(this::reference).toList();
    if (inputs.isEmpty()) {
      throw keys.refusal(name + " has no inputs");
    }
    try {
      Limits.checkInputs(inputs);
    } catch (UserException e) {
      throw keys.refusal(e.getMessage());
    }
    return kind.read(inputs, keys, zone(name, keys, inputs));
  }

  /** A table's own time zone, or else the one that its inputs have. */
  private @Nullable ZoneId zone(String name, Section keys, List<String> inputs) {
    ZoneId own = TimeKeys.zone(keys);
    Set<ZoneId> found = new LinkedHashSet<>();
    if (own != null) {
      found.add(own);
    } else {
      inputs.forEach(input -> found.addAll(zones.getOrDefault(input, Set.of())));
    }
    if (found.size() > 1) {
      throw keys.refusal(
              "the inputs of %s are in different time zones, %s, and two zoneless times compare by their clocks"
                  .formatted(name, found))
          .hint(
              "declare their time columns as TIMESTAMP_LTZ to compare instants, and give this step a timezone of its own");
    }
    zones.put(name, found);
    return found.isEmpty() ? null : found.iterator().next();
  }

  /**
   * The tables that a query reads. A column may share a table's name, so only FROM clauses count.
   */
  private List<String> tablesIn(SqlText sql) {
    List<SqlToken> tokens = SqlToken.scan(sql.text());
    Set<String> local = new HashSet<>();
    Set<String> found = new LinkedHashSet<>();
    Set<Integer> depthsInFrom = new HashSet<>();
    for (int i = 1; i < tokens.size(); i++) {
      SqlToken token = tokens.get(i);
      SqlToken before = tokens.get(i - 1);
      depthsInFrom.removeIf(depth -> depth > token.depth());
      if (token.is("(") && before.is("AS") && i > 1) {
        local.add(tokens.get(i - 2).text());
      } else if (token.is("FROM")) {
        depthsInFrom.add(token.depth());
      } else if (token.is("SELECT", "WHERE", "GROUP", "HAVING", "ORDER", "WINDOW")) {
        depthsInFrom.remove(token.depth());
      }
      boolean atTable =
          before.is("FROM", "JOIN", "TABLE")
              || (before.is(",") && depthsInFrom.contains(token.depth()))
              || (before.is("(") && i > 1 && tokens.get(i - 2).is("FROM", "JOIN"));
      if (atTable
          && token.isName()
          && written.containsKey(token.text())
          && !(local.contains(token.text()) && open.contains(token.text()))) {
        found.add(reference(new OptionValue.Scalar(token.text(), sql.place())));
      }
    }
    return List.copyOf(found);
  }

  /**
   * YAML cuts {@code [ROUND(px, 2) AS px]} at every comma, so items are joined up to a closed
   * bracket.
   */
  private static List<SqlText> select(Section keys) {
    List<SqlText> items = new ArrayList<>();
    int unclosed = 0;
    for (OptionValue.Scalar item : keys.items("select")) {
      String text = Objects.toString(item.text(), "NULL");
      SqlText whole = new SqlText(text, item.place());
      if (unclosed > 0) {
        SqlText start = items.remove(items.size() - 1);
        whole = new SqlText(start.text() + ", " + text, start.place());
      }
      items.add(whole);
      unclosed =
          SqlToken.scan(whole.text()).stream()
              .mapToInt(token -> token.is("(") ? 1 : token.is(")") ? -1 : 0)
              .sum();
    }
    if (keys.has("select") && items.isEmpty()) {
      throw new UserException("select names no column").at(keys.value("select").place());
    }
    return items;
  }
}
