package dev.tenon.operators.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.view.SimulatedView;
import dev.tenon.operators.view.Stage;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinKind;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * The session operators around a {@link SimulatedView}, with prices and fees as joinable tables.
 */
final class SimulatedSessions {
  static final long EXPIRE_AFTER = 1000;
  static final Map<String, JoinableTable> JOINABLE =
      Map.of(
          "prices", joinable("prices", List.of("ric"), text("ric"), number("bid")),
          "fees",
              joinable(
                  "fees", List.of("ric", "venue"), text("ric"), number("venue"), number("fee")));

  final Map<String, String> rows = new HashMap<>();
  final List<Reject> rejects = new ArrayList<>();
  final SimulatedView view;
  private final SessionRowPrinter printer = new SessionRowPrinter(JOINABLE);
  private final Stage<OneInputStreamOperatorTestHarness<SessionCommand, Change>> commands =
      new Stage<>(
          (count, index) ->
              SimulatedView.withOutput(
                  Change.TYPE,
                  new KeyedOneInputStreamOperatorTestHarness<>(
                      new SessionOperator("sessions", JOINABLE, Duration.ofMillis(EXPIRE_AFTER)),
                      SessionCommand::session,
                      Types.STRING,
                      Stage.KEY_GROUPS,
                      count,
                      index)));
  private long checkpoint;
  long now;

  SimulatedSessions(Random random) throws Exception {
    view =
        new SimulatedView(
            SharedView.LEFT,
            SharedView.RIGHT,
            EquiJoin.on("link").how(JoinKind.LEFT),
            "kept",
            random);
    printer.open(null);
    start(2);
    view.left(Change.LOADED);
    view.right(Change.LOADED);
    view.settle();
  }

  private static JoinableTable joinable(String name, List<String> key, Column... columns) {
    return new JoinableTable(name, TableSchema.of(name, List.of(columns)).withKey(key));
  }

  private static Column text(String name) {
    return Column.of(name, VarCharType.STRING_TYPE);
  }

  private static Column number(String name) {
    return Column.of(name, new IntType());
  }

  static Change change(Change.Kind kind, String table, String ric, Integer... numbers) {
    RowWriter writer = new RowWriter(JOINABLE.get(table).schema());
    writer.start();
    writer.set(0, StringData.fromString(ric));
    IntStream.range(0, numbers.length).forEach(i -> writer.set(i + 1, numbers[i]));
    return new Change(kind, writer.toBytes(), 0, 0, 0);
  }

  void tick(Change.Kind kind, String table, String ric, Integer... numbers) {
    JoinableRows linking = new JoinableRows(JOINABLE.get(table));
    linking.open(null);
    List<Change> linked = new ArrayList<>();
    linking.flatMap(change(kind, table, ric, numbers), new ListCollector<>(linked));
    linked.forEach(view::right);
  }

  /** Takes JSON with single quotes. */
  void send(String session, String json) throws Exception {
    OneInputStreamOperatorTestHarness<SessionCommand, Change> task =
        commands.tasks().get(commands.indexOf(session));
    task.setProcessingTime(now);
    task.processElement(
        SessionCommand.of(session, json.replace('\'', '"').getBytes(StandardCharsets.UTF_8), 0, 0),
        0);
    pass(task);
  }

  void readUpToNow() throws Exception {
    for (OneInputStreamOperatorTestHarness<SessionCommand, Change> task : commands.tasks()) {
      task.processWatermark(now);
      pass(task);
    }
  }

  private void pass(OneInputStreamOperatorTestHarness<SessionCommand, Change> task) {
    task.extractOutputValues().stream()
        .filter(change -> change.kind() != Change.Kind.LOADED)
        .forEach(view::left);
    task.getOutput().clear();
    Queue<StreamRecord<Reject>> setAside = task.getSideOutput(Reject.TAG);
    while (setAside != null && !setAside.isEmpty()) {
      rejects.add(setAside.remove().getValue());
    }
  }

  /** Brings {@link #rows} up to date, with single quotes, and returns the number of records. */
  int settle() throws Exception {
    view.settle();
    List<SessionRow> printed = new ArrayList<>();
    view.take().forEach(change -> printer.flatMap(change, new ListCollector<>(printed)));
    printed.removeIf(SessionRow::isLoaded);
    for (SessionRow row : printed) {
      if (row.value() == null) {
        assertThat(rows.remove(text(row.key()))).isNotNull();
      } else {
        rows.put(text(row.key()), text(row.value()));
      }
    }
    return printed.size();
  }

  private static String text(byte[] json) {
    return new String(json, StandardCharsets.UTF_8).replace('"', '\'');
  }

  void restore(int parallelism) throws Exception {
    commands.snapshot(++checkpoint);
    view.checkpoint();
    start(parallelism);
  }

  private void start(int parallelism) throws Exception {
    commands.start(parallelism);
    view.start(parallelism, 1);
  }

  int stateSize() throws Exception {
    view.checkpoint();
    return commands.stateSize() + view.stateSize();
  }

  void close() throws Exception {
    commands.close();
    view.close();
  }
}
