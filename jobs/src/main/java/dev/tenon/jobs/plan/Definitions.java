package dev.tenon.jobs.plan;

import dev.tenon.jobs.pipeline.SqlText;
import dev.tenon.jobs.pipeline.TableDefinition;
import dev.tenon.jobs.staged.StagedTable;
import dev.tenon.operators.plan.StoredIdentity;
import dev.tenon.schemas.TableSchema;
import java.util.Map;

/** The {@link StoredIdentity} of a whole table. */
final class Definitions {
  private Definitions() {}

  static Map<String, String> of(TableDefinition table, TableSchema schema) {
    StoredIdentity identity = new StoredIdentity();
    identity.add("inputs", table.step().inputs());
    identity.add("timezone", table.step().zone());
    table.step().identify(identity);
    identity.add("where", table.where() == null ? null : table.where().text());
    identity.add("select", table.select().stream().map(SqlText::text).toList());
    add(schema, identity);
    return identity.aspects();
  }

  /** How a table that ends is made does not matter, as long as its rows stay the same. */
  static Map<String, String> of(StagedTable table) {
    StoredIdentity identity = new StoredIdentity();
    add(table.schema(), identity);
    identity.add("content's digest", table.digest());
    return identity.aspects();
  }

  private static void add(TableSchema schema, StoredIdentity identity) {
    identity.add(
        "columns",
        schema.columns().stream().map(column -> column.name() + " " + column.typeName()).toList());
    identity.add("key", schema.key());
    identity.add("time", schema.time());
  }
}
