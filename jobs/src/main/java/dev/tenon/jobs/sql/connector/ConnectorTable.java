package dev.tenon.jobs.sql.connector;

import static org.apache.flink.table.api.Expressions.$;
import static org.apache.flink.table.api.Expressions.lit;

import dev.tenon.jobs.pipeline.Source;
import dev.tenon.jobs.pipeline.SqlToken;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.sort.LastVersions;
import dev.tenon.operators.bridge.LoadDetector;
import dev.tenon.operators.bridge.StreamOrigin;
import dev.tenon.operators.bridge.TableConversions;
import dev.tenon.operators.flink.ApiInternals;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.plan.BatchForm;
import dev.tenon.operators.plan.LiveForm;
import dev.tenon.operators.plan.Recall;
import dev.tenon.operators.plan.StoredIdentity;
import dev.tenon.operators.view.Views;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * A table that is read through a Flink SQL connector on the class path.
 *
 * @param schema its declared columns, key and time
 * @param lateness how far out of order its rows may be
 */
record ConnectorTable(
    ConnectorOptions options,
    TableSchema schema,
    Duration lateness,
    @Nullable ZoneId zone,
    boolean isEndless)
    implements Source {
  private static final Duration IDLE_AFTER = Duration.ofSeconds(5);

  /** Asks the connector whether its rows end and whether they change. */
  static ConnectorTable of(
      ConnectorOptions options, TableSchema schema, Duration lateness, @Nullable ZoneId zone) {
    return ConnectorPlanning.asked(
        options,
        () -> {
          ScanTableSource source = source(options, schema);
          boolean changes = !source.getChangelogMode().containsOnly(RowKind.INSERT);
          if (changes && schema.key().isEmpty()) {
            throw new UserException(
                    "the rows of the connector %s change, so %s needs a key"
                        .formatted(options.connector(), schema.label()))
                .hint("name the columns that identify a row, with key:");
          }

          return new ConnectorTable(
              options, schema, lateness, zone, changes || !ApiInternals.ends(source));
        });
  }

  private static ScanTableSource source(ConnectorOptions options, TableSchema schema) {
    ResolvedSchema resolved =
        new ResolvedSchema(
            schema.columns().stream()
                .<Column>map(
                    column ->
                        Column.physical(
                            column.name(),
                            TypeConversions.fromLogicalToDataType(
                                column.type().copy(!schema.key().contains(column.name())))))
                .toList(),
            List.of(),
            schema.key().isEmpty() ? null : UniqueConstraint.primaryKey("key", schema.key()),
            List.of());
    CatalogTable table =
        CatalogTable.newBuilder()
            .schema(TableConversions.declare(schema).build())
            .options(options.values())
            .build();
    if (FactoryUtil.createDynamicTableSource(
            null,
            ObjectIdentifier.of("default_catalog", "default_database", schema.label()),
            new ResolvedCatalogTable(table, resolved),
            Map.of(),
            new Configuration(),
            Thread.currentThread().getContextClassLoader(),
            /* isTemporary= */ true)
        instanceof ScanTableSource scan) {
      return scan;
    }
    throw new UserException(
        "the connector %s can only look rows up, not read a table".formatted(options.connector()));
  }

  @Override
  public boolean makesTypedColumns() {
    return true;
  }

  @Override
  public void identify(StoredIdentity identity) {
    identity.add("connector", options);
  }

  @Override
  public String connector() {
    return SqlConnector.NAME;
  }

  @Override
  public List<String> key() {
    return schema.key();
  }

  @Override
  public @Nullable String time() {
    return schema.time();
  }

  BatchForm batch(StreamExecutionEnvironment env) {
    StreamTableEnvironment sql = ConnectorPlanning.planner(env, RuntimeExecutionMode.BATCH, zone);
    StreamOrigin.External rows = rows(sql, TableConversions.declare(schema), List.of());
    BatchTable read = rows.batch(LiveStep.named(schema.label()), rows.schema());
    BatchTable table =
        new BatchTable(
            schema.label(),
            schema,
            read.blocks()
                .rebalance()
                .map(block -> block, read.blocks().getType())
                .name(schema.label() + ": spread"),
            read.inOrder(),
            read.size());
    return new BatchForm(
        schema.key().isEmpty() ? table : LastVersions.perKey(schema.label(), table),
        "read through the connector " + options.connector() + ", in one task");
  }

  LiveForm live(StreamExecutionEnvironment env, LiveStep step) {
    StreamTableEnvironment sql =
        ConnectorPlanning.planner(env, RuntimeExecutionMode.STREAMING, zone);
    sql.getConfig().set(ExecutionConfigOptions.TABLE_EXEC_SOURCE_IDLE_TIMEOUT, IDLE_AFTER);
    Schema.Builder declared = TableConversions.declare(schema);
    String time = schema.time();
    if (time != null) {
      declared.watermark(time, $(time).minus(lit(lateness.toMillis()).millis()));
    }
    StreamOrigin.External rows = rows(sql, declared, schema.key());
    LiveTable read =
        new LiveTable(schema.label(), rows.schema(), rows.changes(step, rows.schema()));
    LiveTable table = read.isChanging() ? LoadDetector.after(step, read) : read;
    SingleOutputStreamOperator<Change> changes =
        (SingleOutputStreamOperator<Change>) table.changes();
    ConnectorPlanning.assignUids(step, List.of(changes.getTransformation()), Set.of());
    return new LiveForm(
        new LiveResult(
            table.isChanging() ? Views.current(step, table) : table,
            changes.getSideOutput(Reject.TAG)),
        table.isChanging() ? Recall.FROM_STATE : Recall.NEVER,
        "%s, read through the connector %s; state: the connector's own%s"
            .formatted(
                table.isChanging() ? "changing table" : "log",
                options.connector(),
                table.isChanging() ? ", and the current rows" : ""));
  }

  private StreamOrigin.External rows(
      StreamTableEnvironment sql, Schema.Builder declared, List<String> key) {
    return ConnectorPlanning.asked(
        options,
        () -> {
          String name = SqlToken.quote(schema.label());
          sql.createTemporaryTable(name, ConnectorPlanning.descriptor(options, declared.build()));
          return StreamOrigin.External.of(schema.label(), sql.from(name), key);
        });
  }
}
