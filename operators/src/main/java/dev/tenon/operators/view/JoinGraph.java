package dev.tenon.operators.view;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.live.SlicedWork;
import dev.tenon.operators.live.keyed.ChangeKeying;
import dev.tenon.operators.live.keyed.ChangeKeys;
import dev.tenon.operators.live.keyed.CurrentRowsOperator;
import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.live.keyed.FirstRowsOperator;
import dev.tenon.operators.live.keyed.HistoryInput;
import dev.tenon.operators.live.keyed.KeyedChange;
import dev.tenon.operators.live.keyed.KeyingInput;
import dev.tenon.operators.memory.HeapBudget;
import dev.tenon.operators.view.resolve.ResolveOperator;
import dev.tenon.operators.view.resolve.ResultBlock;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.values.KeyEncoder;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/** Wires one live join's operators into a job, and gathers their rejects. */
final class JoinGraph {
  private final LiveStep step;
  private final List<DataStream<Reject>> rejects = new ArrayList<>();

  JoinGraph(LiveStep step) {
    this.step = step;
  }

  /** The right table may come in parts, which share no key. */
  LiveResult view(LiveTable left, List<LiveTable> right, JoinSides sides) {
    TableSchema schema = new ViewKey(sides).schema();
    DataStream<ResultBlock> blocks =
        named(
            "match",
            updates(List.of(left), sides, JoinSide.LEFT)
                .connect(updates(right, sides, JoinSide.RIGHT))
                .transform(
                    "match",
                    ResultBlock.TYPE,
                    new MatchOperator(
                        step, sides, HeapBudget.CACHE_BYTES, SlicedWork.SLICE_MILLIS)));
    DataStream<Change> changes =
        named(
            "resolve",
            blocks
                .partitionCustom((Integer target, int targets) -> target, ResultBlock::target)
                .transform(
                    "resolve",
                    Change.TYPE,
                    new ResolveOperator(schema, sides.spec().conflation())));
    return result(schema, changes);
  }

  LiveResult logJoin(LiveTable log, LiveTable right, JoinSides sides) {
    boolean dropsNulls = !sides.spec().nullsEqual() && !sides.keepsUnmatched(JoinSide.LEFT);
    ChangeKeying keying =
        new ChangeKeying(log.schema().width(), sides.joinKey(JoinSide.LEFT), dropsNulls);
    DataStream<Change> changes =
        named(
            "log-join",
            withRejects(new HistoryInput(step, log, keying).attach("log", log))
                .keyBy(KeyedChange::key, EncodedKey.TYPE)
                .connect(updates(List.of(right), sides, JoinSide.RIGHT))
                .transform("log-join", Change.TYPE, new LogJoinOperator(step, sides)));
    TableSchema schema = sides.layout().schema();
    String time = log.schema().time();
    return result(time == null ? schema : schema.withTime(time), changes);
  }

  /** The file as a changing table whose key is the join's columns. */
  LiveTable keyedByJoinColumns(LiveTable file, EquiJoin spec) {
    int[] on = file.schema().positions(spec.rightOn(), "join on");
    TableSchema keyed = file.schema().withKey(spec.rightOn());
    boolean dropsNulls = !spec.nullsEqual() && !spec.how().keepsUnmatchedRight();
    ChangeKeying keying = new ChangeKeying(keyed.width(), KeyEncoder.of(keyed, on), dropsNulls);
    SingleOutputStreamOperator<Change> firstRows =
        named(
            "first-rows",
            inlet("file", file, keying, KeyingInput.Time.DROPPED)
                .keyBy(KeyedChange::key, EncodedKey.TYPE)
                .transform("first-rows", Change.TYPE, new FirstRowsOperator(file.name(), keyed)));
    rejects.add(firstRows.getSideOutput(Reject.TAG));
    return new LiveTable(file.name(), keyed, firstRows);
  }

  LiveTable current(LiveTable table) {
    TableSchema schema = table.schema();
    ChangeKeying keying =
        new ChangeKeying(schema.width(), KeyEncoder.of(schema, schema.keyPositions()), false);
    DataStream<Change> changes =
        named(
            "current",
            KeyingInput.attach(step, "current-keys", table, keying, KeyingInput.Time.KEPT)
                .keyBy(KeyedChange::key, EncodedKey.TYPE)
                .transform("current", Change.TYPE, new CurrentRowsOperator(step)));
    return new LiveTable(table.name(), schema, changes);
  }

  private KeyedStream<RowUpdate, EncodedKey> updates(
      List<LiveTable> parts, JoinSides sides, JoinSide side) {
    String role = Choices.spell(side);
    DataStream<RowUpdate> updates =
        union(parts.stream().map(part -> partUpdates(part, sides, side)).toList());
    if (sides.canMove(side)) {
      updates =
          named(
              "route-" + role,
              updates
                  .keyBy(RowUpdate::rowKey, EncodedKey.TYPE)
                  .transform("route", RowUpdate.TYPE, new RouteOperator(side)));
    }
    return updates.keyBy(RowUpdate::joinKey, EncodedKey.TYPE);
  }

  private DataStream<RowUpdate> partUpdates(LiveTable part, JoinSides sides, JoinSide side) {
    String role = Choices.spell(side) + "/" + part.name();
    UpdateKeying keying = new UpdateKeying(sides, side);
    return sides.spec().conflation().isZero() || !sides.hasKey(side)
        ? inlet(role, part, keying, KeyingInput.Time.DROPPED)
        : withRejects(new ConflatingInput(step, part.name(), keying).attach(role, part));
  }

  private <T> DataStream<T> inlet(
      String role, LiveTable table, ChangeKeys<T> keying, KeyingInput.Time time) {
    return withRejects(KeyingInput.attach(step, role, table, keying, time));
  }

  private <T> DataStream<T> withRejects(SingleOutputStreamOperator<T> operator) {
    rejects.add(operator.getSideOutput(Reject.TAG));
    return operator;
  }

  private <T> SingleOutputStreamOperator<T> named(
      String role, SingleOutputStreamOperator<T> operator) {
    return operator.uid(step.uid(role)).name(step.uid(role));
  }

  private LiveResult result(TableSchema schema, DataStream<Change> changes) {
    return new LiveResult(new LiveTable(step.name(), schema, changes), union(rejects));
  }

  private static <T> DataStream<T> union(List<DataStream<T>> streams) {
    return streams.stream().reduce((a, b) -> a.union(b)).orElseThrow();
  }
}
