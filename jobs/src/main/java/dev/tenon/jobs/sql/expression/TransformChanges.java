package dev.tenon.jobs.sql.expression;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.UserException;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.util.Collector;

/**
 * Applies {@code where} and {@code select} to a live table. A changing table's row that stops
 * matching becomes a delete. A row on which an expression fails is a reject, and is deleted too, so
 * that its older version does not stand in for it.
 */
public final class TransformChanges extends ProcessFunction<Change, Change> {
  private static final long serialVersionUID = 1L;

  private final LiveStep step;
  private final RowTransform transform;

  private TransformChanges(LiveStep step, RowTransform transform) {
    this.step = step;
    this.transform = transform;
  }

  public static LiveResult apply(LiveStep step, LiveTable table, RowTransform transform) {
    String name = step.name();
    if (table.isChanging() && transform.output().key().isEmpty()) {
      throw new UserException(
          "select must keep the key of "
              + name
              + " as it is: "
              + String.join(", ", table.schema().key()));
    }
    SingleOutputStreamOperator<Change> changes =
        step.chain(
            "expressions",
            table.changes(),
            table.changes().process(new TransformChanges(step, transform), Change.TYPE));
    return new LiveResult(
        new LiveTable(name, transform.output(), changes), changes.getSideOutput(Reject.TAG));
  }

  @Override
  public void open(OpenContext context) {
    transform.open();
  }

  @Override
  public void processElement(Change change, Context context, Collector<Change> out) {
    if (change.kind() == Change.Kind.LOADED) {
      out.collect(change);
      return;
    }
    BinaryRowData row = Rows.wrap(change.row(), transform.input().width());
    byte[] selected = null;
    transform.setClock(context.timerService().currentProcessingTime());
    try {
      if (change.kind() == Change.Kind.PUT && transform.keeps(row)) {
        selected = Rows.bytes(transform.select(row));
      }
    } catch (UserException e) {
      // History that is sent again for a later consumer has been rejected before.
      if (step.takes(change)) {
        context.output(
            Reject.TAG, Reject.of(e.getMessage(), step.name(), transform.input(), change));
      }
    }
    if (selected != null) {
      out.collect(change.withRow(selected));
    } else if (!transform.output().key().isEmpty()) {
      out.collect(
          new Change(
              Change.Kind.DELETE,
              Rows.bytes(transform.copyNamed(row)),
              change.partition(),
              change.offset(),
              change.history()));
    }
  }
}
