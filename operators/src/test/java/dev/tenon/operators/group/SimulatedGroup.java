package dev.tenon.operators.group;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.rows.Rows;
import dev.tenon.operators.timeline.TimeTables;
import dev.tenon.operators.view.Stage;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.Group;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributesBuilder;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;

/** A live group's operators in Flink's harnesses. */
final class SimulatedGroup {
  final List<Reject> rejects = new ArrayList<>();

  private final MemberLayout layout;
  private final Function<Change, MembershipChange> inlet;
  private final Stage<OneInputStreamOperatorTestHarness<MembershipChange, MembershipChange>>
      members;
  private final Stage<OneInputStreamOperatorTestHarness<MembershipChange, Change>> groups;
  private int generation = 1;
  private long offset;
  private long now;

  SimulatedGroup(TableSchema input, Group spec, long cacheBytes) throws Exception {
    layout = new MemberLayout(BoundGroup.of("totals", input, spec), spec);
    inlet = layout.open();
    members =
        stage(() -> new MembersOperator(layout, cacheBytes), new MembershipChange.Serializer());
    groups =
        stage(
            () ->
                new GroupOperator(
                    new LiveStep("totals", 1, generation, 0, 0),
                    layout,
                    spec.conflation(),
                    cacheBytes),
            new Change.Serializer());
    start(1);
  }

  private static <T> Stage<OneInputStreamOperatorTestHarness<MembershipChange, T>> stage(
      Supplier<OneInputStreamOperator<MembershipChange, T>> operator, TypeSerializer<T> output) {
    return new Stage<>(
        (count, index) -> {
          var task =
              new KeyedOneInputStreamOperatorTestHarness<>(
                  operator.get(),
                  MembershipChange::key,
                  EncodedKey.TYPE,
                  Stage.KEY_GROUPS,
                  count,
                  index);
          task.setup(output);
          return task;
        });
  }

  void put(String row) throws Exception {
    send(Change.Kind.PUT, row);
  }

  void delete(String key) throws Exception {
    send(Change.Kind.DELETE, key);
  }

  private void send(Change.Kind kind, String row) throws Exception {
    MembershipChange delta =
        inlet.apply(new Change(kind, TimeTables.row(layout.group().input(), row), 0, offset++, 0));
    List<MembershipChange> deltas = List.of(delta);
    if (layout.changes()) {
      var task = members.tasks().get(members.indexOf(delta.key()));
      task.processElement(delta, 0);
      deltas = task.extractOutputValues();
      task.getOutput().clear();
    }
    for (MembershipChange each : deltas) {
      groups.tasks().get(groups.indexOf(each.key())).processElement(each, 0);
    }
  }

  void load() throws Exception {
    for (var task : groups.tasks()) {
      task.processRecordAttributes(
          new RecordAttributesBuilder(List.of()).setBacklog(false).build());
    }
  }

  void pass(long millis) throws Exception {
    now += millis;
    for (var task : groups.tasks()) {
      task.setProcessingTime(now);
    }
  }

  void restart(int parallelism) throws Exception {
    stateSize();
    start(parallelism);
    pass(0);
  }

  void addConsumer() throws Exception {
    generation++;
    restart(1);
  }

  private void start(int parallelism) throws Exception {
    members.start(parallelism);
    groups.start(parallelism);
  }

  /** Entries at a checkpoint. */
  int stateSize() throws Exception {
    members.snapshot(offset);
    groups.snapshot(offset);
    return members.stateSize()
        + groups.stateSize()
        + groups.tasks().stream().mapToInt(task -> task.numProcessingTimeTimers()).sum();
  }

  /** Since the last call: "+row", "-key" for a delete, and with "@2" behind it for history. */
  List<String> take() {
    TableSchema result = layout.group().result();
    List<String> sent = new ArrayList<>();
    for (var task : groups.tasks()) {
      for (Change change : task.extractOutputValues()) {
        if (change.kind() != Change.Kind.LOADED) {
          String row = TimeTables.print(result, Rows.wrap(change.row(), result.width()));
          sent.add(
              (change.kind() == Change.Kind.PUT ? "+" + row : "-" + row.replaceFirst(",+$", ""))
                  + (change.history() == 0 ? "" : "@" + change.history()));
        }
      }
      task.getOutput().clear();
      for (var side = task.getSideOutput(Reject.TAG); side != null && !side.isEmpty(); ) {
        rejects.add(side.remove().getValue());
      }
    }
    return sent;
  }

  void close() throws Exception {
    members.close();
    groups.close();
  }
}
