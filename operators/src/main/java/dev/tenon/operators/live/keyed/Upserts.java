package dev.tenon.operators.live.keyed;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.live.UpsertRule;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyEncoder;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/** Changing tables whose puts depend on their key's row. */
public final class Upserts {
  private Upserts() {}

  /**
   * A source's table with a rule applied to each put. Its state is one row for each key.
   *
   * @param role tells this rule's operators from the step's others
   */
  public static LiveResult apply(LiveStep step, String role, LiveTable table, UpsertRule rule) {
    TableSchema schema = table.schema();
    ChangeKeying keying =
        new ChangeKeying(schema.width(), KeyEncoder.of(schema, schema.keyPositions()), false);
    SingleOutputStreamOperator<Change> changes =
        new HistoryInput(step, table, keying)
            .attach(role + "-keys", table)
            .keyBy(KeyedChange::key, EncodedKey.TYPE)
            .transform(step.uid(role), Change.TYPE, new UpsertOperator(table.name(), schema, rule))
            .uid(step.uid(role));
    return new LiveResult(
        new LiveTable(table.name(), schema, changes), changes.getSideOutput(Reject.TAG));
  }
}
