package dev.tenon.operators.resample;

import dev.tenon.operators.aggregate.BatchAggregation;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Scan;
import dev.tenon.operators.batch.presorted.Presorted;
import dev.tenon.operators.batch.presorted.SortedInput;
import dev.tenon.operators.batch.sort.Sorting;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.plan.BatchForm;
import dev.tenon.operators.timeline.EventBlock;
import dev.tenon.operators.timeline.TimedInput;
import dev.tenon.operators.timeline.store.Event;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Resample;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Builds resamplings. One that does not fit its table is refused before any row is read. */
public final class Resampling {
  private Resampling() {}

  /** Resamples a table that ends. The result's order is by bucket, then group. */
  public static BatchTable batch(String name, BatchTable table, Resample spec) {
    return BatchAggregation.run(name, table, BoundResample.of(name, table.schema(), spec));
  }

  /** Resamples a scan without a shuffle or a sort, if it looks to be in time order. */
  static Optional<BatchForm> inOrder(
      StreamExecutionEnvironment env, String name, Scan scan, Resample spec) {
    BoundResample resample = BoundResample.of(name, scan.schema(), spec);
    SortedInput input = new SortedInput(0, scan, new BucketWalk.BucketKey(name, resample));
    return Presorted.walk(
            env,
            new Sorting(name + ": resample", resample.result(), new BucketWalk(resample)),
            List.of(input))
        .map(
            bars ->
                new BatchForm(
                    new BatchTable(name, resample.result(), bars, true, scan.input().size()),
                    describe(spec)
                        + "; the input looks to be in time order, so each task walks one range of it and holds one bucket"));
  }

  /** Resamples a log by its event time. The result is a log whose time is the label. */
  public static LiveResult live(LiveStep step, LiveTable table, Resample spec) {
    BoundResample resample = BoundResample.of(step.name(), table.schema(), spec);
    TimedInput input = timedInput(table.name(), resample);
    SingleOutputStreamOperator<EventBlock> blocks = input.pack(step, "rows", table.changes());
    ResampleOperator operator = new ResampleOperator(step.name(), resample, spec, input);
    operator.runAs(step);
    SingleOutputStreamOperator<Change> bars =
        blocks
            .keyBy(EventBlock::key, Types.INT)
            .transform(step.name() + ": resample", Change.TYPE, operator)
            .uid(step.uid("resample"));
    return new LiveResult(
        new LiveTable(step.name(), resample.result(), bars),
        bars.getSideOutput(Reject.TAG).union(blocks.getSideOutput(Reject.TAG)));
  }

  static TimedInput timedInput(String table, BoundResample resample) {
    TableSchema schema = resample.input();
    if (!schema.key().isEmpty()) {
      throw new UserException(
              "cannot resample %s: it has a key, so its rows change".formatted(schema.label()))
          .hint("remove its key to resample every record");
    }
    TimedInput.requireEventTime(schema, resample.timePosition());
    return new TimedInput(table, schema, Event.Kind.ROW, resample.time(), resample.groups());
  }

  /** One line for a plan: how {@link #batch} works, and what bounds its memory. */
  public static String describeBatch(Resample spec) {
    return describe(spec) + "; " + BatchAggregation.METHOD;
  }

  /** One line for a plan: how {@link #live} works, and what bounds its state. */
  public static String describeLive(Resample spec) {
    return describe(spec)
        + "; state is one row of aggregates for each group and bucket that the watermark has not passed";
  }

  private static String describe(Resample spec) {
    return "resample on %s every %s%s"
        .formatted(
            spec.on(),
            spec.every(),
            spec.by().isEmpty() ? "" : " by " + String.join(", ", spec.by()));
  }
}
