package dev.tenon.jobs.sql;

import dev.tenon.jobs.pipeline.SqlToken;
import dev.tenon.jobs.pipeline.Step;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * A {@code sql} table over live tables, run by Flink SQL's own streaming operators. The result is a
 * changing table if the step has a key, and otherwise a log.
 *
 * <p>Where no input has an event time, LOADED crosses those operators as a watermark. Otherwise the
 * watermarks are the inputs' own, and the result counts as loaded from the start.
 */
public final class LiveQuery {
  private static final Watermark LOADED = new Watermark(0);

  private LiveQuery() {}

  public static LiveTable run(LiveStep step, Step.Query query, List<LiveTable> inputs) {
    StreamTableEnvironment sql =
        StreamTableEnvironment.create(
            inputs.get(0).changes().getExecutionEnvironment(),
            EnvironmentSettings.inStreamingMode());
    sql.getConfig().setLocalTimeZone(QueryZones.forFlink(query.zone()));
    boolean timed = inputs.stream().anyMatch(input -> input.schema().time() != null);
    try {
      for (LiveTable input : inputs) {
        sql.createTemporaryView(SqlToken.quote(input.name()), table(sql, step, input, timed));
      }
      Table result = sql.sqlQuery(BatchQuery.statement(query));
      TypedRows rows = TypedRows.of(step.name(), result);
      TableSchema schema = rows.schema().withKey(query.key());
      DataStream<Row> changelog = changelog(sql, result, schema);
      nameOperators(step, changelog.getTransformation(), new HashSet<>());
      return new LiveTable(
          step.name(),
          schema,
          step.chain(
              "from sql",
              changelog,
              changelog.transform("", Change.TYPE, new FromRows(rows, timed))));
    } catch (RuntimeException e) {
      throw SqlErrors.refusal(query.sql(), e, inputs.stream().map(LiveTable::schema).toList());
    }
  }

  private static Table table(
      StreamTableEnvironment sql, LiveStep step, LiveTable input, boolean timed) {
    TypedRows rows = new TypedRows(input.schema());
    TableSchema table = input.schema();
    Schema.Builder schema = schema(table);
    if (table.time() != null && !input.isChanging()) {
      LogicalType time = table.column(table.position(table.time(), "take the time from")).type();
      // Flink SQL takes no finer column as event time.
      if (time.is(LogicalTypeFamily.TIMESTAMP) && LogicalTypeChecks.getPrecision(time) <= 3) {
        schema.watermark(table.time(), "SOURCE_WATERMARK()");
      }
    }
    DataStream<Row> changes =
        step.chain(
            input.name() + " to sql",
            input.changes(),
            input
                .changes()
                .transform(
                    "", ExternalTypeInfo.<Row>of(external(rows)), new ToRows(step, rows, timed)));
    return sql.fromChangelogStream(
        changes,
        schema.build(),
        input.isChanging() ? ChangelogMode.upsert() : ChangelogMode.insertOnly());
  }

  private static DataStream<Row> changelog(
      StreamTableEnvironment sql, Table result, TableSchema schema) {
    if (!schema.key().isEmpty()) {
      return sql.toChangelogStream(result, schema(schema).build(), ChangelogMode.upsert());
    }
    try {
      return sql.toChangelogStream(result, schema(schema).build(), ChangelogMode.insertOnly());
    } catch (TableException e) {
      if (!SqlErrors.reason(e).contains("doesn't support consuming")) {
        throw e;
      }
      throw new UserException("the rows of this query change after they are sent", e)
          .hint("name the columns that identify a row, with key: beside sql:");
    }
  }

  private static Schema.Builder schema(TableSchema table) {
    Schema.Builder schema = Schema.newBuilder();
    table
        .columns()
        .forEach(
            column ->
                schema.column(
                    column.name(),
                    DataTypes.of(column.type().copy(!table.key().contains(column.name())))));
    return table.key().isEmpty() ? schema : schema.primaryKey(table.key());
  }

  private static DataType external(TypedRows rows) {
    return TypeConversions.fromLogicalToDataType(rows.type());
  }

  /** Gives the planner's operators uids, by their order from the result back to the inputs. */
  private static void nameOperators(
      LiveStep step, Transformation<?> operator, Set<Transformation<?>> seen) {
    if (operator.getUid() == null && seen.add(operator)) {
      operator.setUid(step.uid("sql " + seen.size()));
      operator.getInputs().forEach(input -> nameOperators(step, input, seen));
    }
  }

  private static final class ToRows extends AbstractStreamOperator<Row>
      implements OneInputStreamOperator<Change, Row> {
    private static final long serialVersionUID = 1L;

    private final LiveStep step;
    private final TypedRows rows;
    private final boolean timed;
    private final DataStructureConverter<Object, Object> converter;

    ToRows(LiveStep step, TypedRows rows, boolean timed) {
      this.step = step;
      this.rows = rows;
      this.timed = timed;
      this.converter = DataStructureConverters.getConverter(external(rows));
    }

    @Override
    public void open() {
      converter.open(getUserCodeClassloader());
    }

    @Override
    public void processElement(StreamRecord<Change> record) {
      Change change = record.getValue();
      if (change.kind() == Change.Kind.LOADED) {
        if (!timed) {
          output.emitWatermark(LOADED);
        }
      } else if (step.takes(change)) {
        Row row =
            (Row) converter.toExternal(rows.typed(Rows.wrap(change.row(), rows.schema().width())));
        row.setKind(
            change.kind() == Change.Kind.DELETE
                ? RowKind.DELETE
                : rows.schema().key().isEmpty() ? RowKind.INSERT : RowKind.UPDATE_AFTER);
        output.collect(new StreamRecord<>(row));
      }
    }

    @Override
    public void processWatermark(Watermark mark) {
      if (timed) {
        output.emitWatermark(mark);
      }
    }

    @Override
    public void processWatermarkStatus(WatermarkStatus status) {
      if (timed) {
        output.emitWatermarkStatus(status);
      }
    }

    @Override
    public void processRecordAttributes(
        org.apache.flink.streaming.runtime.streamrecord.RecordAttributes attributes) {}
  }

  private static final class FromRows extends AbstractStreamOperator<Change>
      implements OneInputStreamOperator<Row, Change> {
    private static final long serialVersionUID = 1L;

    private final TypedRows rows;
    private final boolean timed;
    private final DataStructureConverter<Object, Object> converter;

    FromRows(TypedRows rows, boolean timed) {
      this.rows = rows;
      this.timed = timed;
      this.converter = DataStructureConverters.getConverter(external(rows));
    }

    @Override
    public void open() {
      converter.open(getUserCodeClassloader());
      if (timed) {
        output.collect(new StreamRecord<>(Change.LOADED));
      }
    }

    @Override
    public void processElement(StreamRecord<Row> record) {
      byte[] row = Rows.bytes(rows.stored((RowData) converter.toInternal(record.getValue())));
      output.collect(
          new StreamRecord<>(
              record.getValue().getKind() == RowKind.DELETE
                  ? Change.delete(row)
                  : Change.put(row)));
    }

    @Override
    public void processWatermark(Watermark mark) {
      if (!timed && mark.equals(LOADED)) {
        output.collect(new StreamRecord<>(Change.LOADED));
      }
    }
  }
}
