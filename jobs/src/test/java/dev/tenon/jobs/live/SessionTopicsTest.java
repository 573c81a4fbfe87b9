package dev.tenon.jobs.live;

import static dev.tenon.jobs.live.Desk.PRICES_AND_ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.recovery.StartOptions;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SessionTopicsTest {
  private static final String JOIN =
      "{'op':'join','join':'j','right':'prices','on':['ric'],'key':['id']}";

  @Test
  void sessionsSurviveARestartAndEndByCloseOrSilence(@TempDir Path folder) throws Exception {
    try (Desk desk = new Desk(folder)) {
      desk.send("prices", "A|{'ric':'A','bid':1}");
      desk.define(PRICES_AND_ORDERS + "sessions: {joinable: [prices]}\n");
      desk.start();
      desk.send(
          "session-commands",
          "s|" + JOIN,
          "bad|nonsense",
          "s|{'op':'put','join':'j','row':{'id':1,'ric':'A'}}");
      desk.awaitRows("session-rows", "{'id':1,'ric':'A','bid':1}");
      desk.await(
          () ->
              assertThat(desk.records("rejects"))
                  .singleElement()
                  .asString()
                  .startsWith("bad|")
                  .contains(desk.topic("session-commands")));
      desk.stop();

      desk.send("prices", "A|{'ric':'A','bid':2}");
      desk.define(PRICES_AND_ORDERS + "sessions: {joinable: [prices], expire-after: 2s}\n");
      desk.start(3, StartOptions.RESUME);
      desk.awaitRows("session-rows", "{'id':1,'ric':'A','bid':2}");
      desk.send(
          "session-commands",
          "s|{'op':'close'}",
          "t|" + JOIN,
          "t|{'op':'put','join':'j','row':{'id':2,'ric':'A'}}");
      desk.awaitValues(
          "session-rows",
          "{'id':1,'ric':'A','bid':1}",
          "{'id':1,'ric':'A','bid':2}",
          "",
          "{'id':2,'ric':'A','bid':2}",
          "");
    }
  }
}
