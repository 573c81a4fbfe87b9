package dev.tenon.jobs.plan;

import dev.tenon.jobs.connector.JobOutline;
import dev.tenon.jobs.pipeline.Source;
import dev.tenon.jobs.pipeline.SqlText;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.staged.StagedTable;
import dev.tenon.operators.plan.LiveForm;
import dev.tenon.operators.plan.StoredIdentity;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.TimeFormat;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The {@link StoredIdentity} of a whole table. */
final class TableIdentities {
  private TableIdentities() {}

  /** Whether a stored definition has a table's step as it is, and no planned aspects. */
  static boolean hasJustStepOf(Map<String, String> stored, TableDefinition table) {
    Map<String, String> ofStep = new HashMap<>(stored);
    ofStep.keySet().removeAll(Set.of("where", "select", "columns", "key", "time"));
    return ofStep.equals(ofStep(table).aspects());
  }

  private static StoredIdentity ofStep(TableDefinition table) {
    StoredIdentity identity = new StoredIdentity();
    identity.add("inputs", table.step().inputs());
    identity.add("timezone", table.step().zone());
    table.step().identify(identity);
    return identity;
  }

  /** Takes the form in which a table is made, and its columns after its expressions. */
  static Map<String, String> of(TableDefinition table, LiveForm form, TableSchema schema) {
    StoredIdentity identity = ofStep(table);
    form.aspects().forEach(identity::add);
    if (table.step() instanceof Source && !table.select().isEmpty()) {
      StoredIdentity read = new StoredIdentity();
      add(form.result().table().schema(), read);
      identity.add("records", read.aspects());
    }
    addExpressions(table, identity);
    add(schema, identity);
    return identity.aspects();
  }

  private static void addExpressions(TableDefinition table, StoredIdentity identity) {
    identity.add("where", table.where() == null ? null : table.where().text());
    identity.add("select", table.select().stream().map(SqlText::text).toList());
  }

  /** How a table that ends is made does not matter, as long as its rows stay the same. */
  static Map<String, String> of(StagedTable table) {
    StoredIdentity identity = new StoredIdentity();
    add(table.schema(), identity);
    identity.add(
        "spelling", table.schema().columns().stream().map(TableIdentities::spelling).toList());
    identity.add(JobOutline.DIGEST, table.digest());
    return identity.aspects();
  }

  /** A file with {@code refresh}, whose expressions apply in the job. */
  static Map<String, String> of(TableDefinition table, StagedTable rows) {
    StoredIdentity identity = new StoredIdentity();
    addExpressions(table, identity);
    of(rows).forEach(identity::add);
    return identity.aspects();
  }

  /** How a column's bytes are to be read, beside its type. */
  private static String spelling(Column column) {
    TextForm form = column.text();
    if (form == null) {
      return "typed";
    }
    TimeFormat time = form.timeFormat();
    return Stream.of(
            form.kind() == TextForm.Kind.JSON ? "JSON" : "text",
            form.decimalComma() ? "decimal comma" : null,
            time.dayFirst() ? "day first" : null,
            time.pattern(),
            time.zone())
        .filter(Objects::nonNull)
        .map(Object::toString)
        .collect(Collectors.joining(" "));
  }

  private static void add(TableSchema schema, StoredIdentity identity) {
    identity.add(
        "columns",
        schema.columns().stream().map(column -> column.name() + " " + column.typeName()).toList());
    identity.add("key", schema.key());
    identity.add("time", schema.time());
  }
}
