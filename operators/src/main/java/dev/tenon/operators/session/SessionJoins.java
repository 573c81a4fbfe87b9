package dev.tenon.operators.session;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.view.Views;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/**
 * Joins that clients open and close while the job runs. Commands become changes of one table of
 * session rows, which an ordinary view joins to the joinable tables; so the job must run with
 * {@link Views#requiredSettings}.
 */
public final class SessionJoins {
  private SessionJoins() {}

  /** The sessions' joined rows, and their bad commands. */
  public record Result(DataStream<SessionRow> rows, DataStream<Reject> rejects) {}

  /**
   * Wires the sessions into a job.
   *
   * @param step its name is also the table that rejects name
   * @param commands each session's commands from one subtask in order, and {@link
   *     SessionCommand#progress}
   * @param joinable one or more changing tables, by the names that commands use
   * @param expireAfter how long a session may be silent
   */
  public static Result run(
      LiveStep step,
      DataStream<SessionCommand> commands,
      Map<String, LiveTable> joinable,
      Duration expireAfter) {
    Map<String, JoinableTable> tables = new TreeMap<>();
    joinable.forEach((name, table) -> tables.put(name, new JoinableTable(name, table.schema())));
    List<LiveTable> right = new ArrayList<>();
    tables.forEach(
        (name, table) -> {
          DataStream<Change> changes = requireNonNull(joinable.get(name)).changes();
          DataStream<Change> linked =
              step.chain(
                  "link/" + name, changes, changes.flatMap(new JoinableRows(table), Change.TYPE));
          right.add(new LiveTable(name, SharedView.RIGHT, linked));
        });
    SingleOutputStreamOperator<SessionCommand> keyed =
        step.chain(
            "progress",
            commands,
            commands.transform(
                "progress", SessionCommand.TYPE, new CommandInput(step.name(), expireAfter)));
    SingleOutputStreamOperator<Change> left =
        keyed
            .keyBy(command -> requireNonNull(command.session()), Types.STRING)
            .transform(
                step.uid("commands"),
                Change.TYPE,
                new SessionOperator(step.name(), tables, expireAfter))
            .uid(step.uid("commands"));
    DataStream<Change> joined =
        SharedView.of(step, new LiveTable(step.name(), SharedView.LEFT, left), right)
            .table()
            .changes();
    return new Result(
        step.chain("print", joined, joined.flatMap(new SessionRowPrinter(tables), SessionRow.TYPE)),
        keyed.getSideOutput(Reject.TAG).union(left.getSideOutput(Reject.TAG)));
  }
}
