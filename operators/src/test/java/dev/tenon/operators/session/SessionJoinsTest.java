package dev.tenon.operators.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.SharedCluster;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.view.Views;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;

class SessionJoinsTest {
  private final StreamExecutionEnvironment env =
      SharedCluster.environment(
          2, Views.requiredSettings().set(StateBackendOptions.STATE_BACKEND, "rocksdb"));

  @Test
  void oneJobServesSeveralTablesAndRejectsACommandWithoutASession() throws Exception {
    List<SessionCommand> commands =
        List.of(
            command("s", "{'op':'join','join':'p','right':'prices','on':'ric','key':'ric'}"),
            command(
                "s", "{'op':'join','join':'f','right':'fees','on':['ric','venue'],'key':'ric'}"),
            command("s", "{'op':'join','join':'gone','right':'prices','on':'ric','key':'ric'}"),
            command("s", "{'op':'put','join':'p','row':{'ric':'A'}}"),
            command("s", "{'op':'put','join':'f','row':{'ric':'A','venue':2}}"),
            command("s", "{'op':'put','join':'gone','row':{'ric':'A'}}"),
            command("s", "{'op':'drop','join':'gone'}"),
            command(null, "{'op':'close'}"),
            SessionCommand.progress(0));
    SessionJoins.Result result =
        SessionJoins.run(
            LiveStep.named("sessions"),
            env.fromData(commands, SessionCommand.TYPE),
            Map.of("prices", table("prices", 100), "fees", table("fees", 2, 30)),
            Duration.ofMinutes(5));
    CloseableIterator<Reject> rejects = result.rejects().collectAsync();

    assertThat(result.rows().filter(row -> !row.isLoaded()).executeAndCollect(10))
        .map(row -> new String(row.value(), StandardCharsets.UTF_8).replace('"', '\''))
        .containsExactlyInAnyOrder("{'ric':'A','bid':100}", "{'ric':'A','venue':2,'fee':30}");
    assertThat(rejects.next().reason()).startsWith("the command has no key");
  }

  private static SessionCommand command(String session, String json) {
    return SessionCommand.of(
        session, json.replace('\'', '"').getBytes(StandardCharsets.UTF_8), 0, 0);
  }

  private LiveTable table(String name, Integer... numbers) {
    List<Change> changes =
        List.of(SimulatedSessions.change(Change.Kind.PUT, name, "A", numbers), Change.LOADED);
    return new LiveTable(
        name, SimulatedSessions.JOINABLE.get(name).schema(), env.fromData(changes, Change.TYPE));
  }
}
