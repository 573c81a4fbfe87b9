package dev.tenon.operators.asof;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.timeline.Event;
import dev.tenon.operators.timeline.EventBlock;
import dev.tenon.operators.timeline.TimedInput;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.AsOf;
import java.util.Arrays;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/** An as-of join checked against two live tables, and how each of them is read. */
record LiveAsOf(BoundAsOf join, TimedInput left, TimedInput right) {

  static LiveAsOf of(String leftName, String rightName, BoundAsOf join) {
    TableSchema left = join.layout().left();
    TableSchema right = join.layout().right();
    if (!left.key().isEmpty()) {
      throw new UserException(
              "the left of an as-of join must be a log, but %s has a key".formatted(left.label()))
          .hint(
              "remove its key to join every record, or use join to keep a view of its current rows");
    }
    requireVersionsByKey(right, join.spec());
    TimedInput.requireEventTime(left, join.leftTime().position());
    TimedInput.requireEventTime(right, join.rightTime().position());
    return new LiveAsOf(
        join,
        new TimedInput(leftName, left, Event.Kind.ROW, join.axis().left(), join.leftKey()),
        new TimedInput(rightName, right, Event.Kind.VERSION, join.axis().right(), join.rightKey()));
  }

  /** A delete names only its key, so it must be by that key that versions are found. */
  private static void requireVersionsByKey(TableSchema right, AsOf spec) {
    int[] by = Arrays.stream(right.positions(spec.rightBy(), "match by")).sorted().toArray();
    if (!right.key().isEmpty()
        && !Arrays.equals(by, Arrays.stream(right.keyPositions()).sorted().toArray())) {
      throw new UserException(
              "an as-of join with the changing table %s must be by its key, %s"
                  .formatted(right.label(), String.join(", ", right.key())))
          .hint("match by those columns, or remove the table's key to read it as a log");
    }
  }

  AsOfOperator operator(String name) {
    return new AsOfOperator(name, join, left, right);
  }

  LiveResult build(LiveStep step, DataStream<Change> leftChanges, DataStream<Change> rightChanges) {
    AsOfOperator operator = operator(step.name());
    SingleOutputStreamOperator<EventBlock> leftBlocks = left.pack(step, "left", leftChanges);
    SingleOutputStreamOperator<EventBlock> rightBlocks = right.pack(step, "right", rightChanges);
    SingleOutputStreamOperator<Change> joined =
        leftBlocks
            .connect(rightBlocks)
            .keyBy(EventBlock::key, EventBlock::key, Types.INT)
            .transform(step.name() + ": as-of join", Change.TYPE, operator)
            .uid(step.uid("asof"));
    return new LiveResult(
        new LiveTable(step.name(), join.schema(), joined),
        joined
            .getSideOutput(Reject.TAG)
            .union(leftBlocks.getSideOutput(Reject.TAG), rightBlocks.getSideOutput(Reject.TAG)));
  }
}
