package dev.tenon.operators.view;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.Chore;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.schemas.Choices;
import dev.tenon.schemas.TableSchema;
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
            updates(List.of(left), sides, Side.LEFT)
                .connect(updates(right, sides, Side.RIGHT))
                .transform(
                    "match",
                    ResultBlock.TYPE,
                    new MatchOperator(step, sides, WriteBackCache.BUDGET, Chore.SLICE_MILLIS)));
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
    boolean dropsNulls = !sides.spec().nullsEqual() && !sides.keepsUnmatched(Side.LEFT);
    ChangeKeying keying =
        new ChangeKeying(log.schema().width(), sides.joinKey(Side.LEFT), dropsNulls);
    DataStream<Change> changes =
        named(
            "log-join",
            withRejects(new HistoryInlet(step, log, keying).attach("log", log))
                .keyBy(KeyedChange::key, Key.TYPE)
                .connect(updates(List.of(right), sides, Side.RIGHT))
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
            inlet("file", file, keying, Inlet.Time.DROPPED)
                .keyBy(KeyedChange::key, Key.TYPE)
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
            Inlet.attach(step, "current-keys", table, keying, Inlet.Time.KEPT)
                .keyBy(KeyedChange::key, Key.TYPE)
                .transform("current", Change.TYPE, new CurrentRowsOperator(step)));
    return new LiveTable(table.name(), schema, changes);
  }

  private KeyedStream<Update, Key> updates(List<LiveTable> parts, JoinSides sides, Side side) {
    String role = Choices.spell(side);
    DataStream<Update> updates =
        union(parts.stream().map(part -> partUpdates(part, sides, side)).toList());
    if (sides.canMove(side)) {
      updates =
          named(
              "route-" + role,
              updates
                  .keyBy(Update::rowKey, Key.TYPE)
                  .transform("route", Update.TYPE, new RouteOperator(side)));
    }
    return updates.keyBy(Update::joinKey, Key.TYPE);
  }

  private DataStream<Update> partUpdates(LiveTable part, JoinSides sides, Side side) {
    String role = Choices.spell(side) + "/" + part.name();
    UpdateKeying keying = new UpdateKeying(sides, side);
    return sides.spec().conflation().isZero() || !sides.hasKey(side)
        ? inlet(role, part, keying, Inlet.Time.DROPPED)
        : withRejects(new GatheringInlet(step, part.name(), keying).attach(role, part));
  }

  private <T> DataStream<T> inlet(String role, LiveTable table, Keying<T> keying, Inlet.Time time) {
    return withRejects(Inlet.attach(step, role, table, keying, time));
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
