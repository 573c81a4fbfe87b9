package dev.tenon.operators.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.Reject;
import dev.tenon.schemas.Limits;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SessionStateTest {
  private static final String JOIN =
      "{'op':'join','join':'t','right':'prices','on':['ric'],'key':['id']}";

  private SimulatedSessions sessions;

  @BeforeEach
  void open() throws Exception {
    sessions = new SimulatedSessions(new Random(1));
    sessions.tick(Change.Kind.PUT, "prices", "A", 100);
    sessions.tick(Change.Kind.PUT, "fees", "A", 2, 30);
    sessions.send("s", JOIN);
    sessions.settle();
  }

  @AfterEach
  void close() throws Exception {
    sessions.close();
  }

  @Test
  void aPutIsAnsweredOnceAndKeepsItsText() throws Exception {
    sessions.send(
        "s",
        "{'op':'put','join':'t','row':{'id':1.0,'ric':'A','bid':51.950,'tags':[1, {'a': null}]}}");

    assertThat(sessions.settle()).isEqualTo(1);
    assertThat(sessions.rows)
        .isEqualTo(
            Map.of(
                "{'session':'s','join':'t','key':{'id':1}}",
                "{'id':1.0,'ric':'A','bid':51.950,'tags':[1,{'a':null}],'bid_right':100}"));
  }

  @Test
  void compoundKeysMatchByNameOrElseByPosition() throws Exception {
    sessions.send(
        "s", "{'op':'join','join':'a','right':'fees','on':['venue','ric'],'key':['venue','ric']}");
    sessions.send("s", "{'op':'put','join':'a','row':{'ric':'A','venue':2}}");
    sessions.send("s", "{'op':'join','join':'b','right':'fees','on':['x','y'],'key':'x'}");
    sessions.send("s", "{'op':'put','join':'b','row':{'x':'A','y':2}}");
    sessions.send("s", "{'op':'put','join':'b','row':{'x':'B'}}");
    sessions.settle();

    assertThat(sessions.rows.values())
        .containsExactlyInAnyOrder(
            "{'ric':'A','venue':2,'fee':30}",
            "{'x':'A','y':2,'ric':'A','venue':2,'fee':30}",
            "{'x':'B','y':null,'ric':null,'venue':null,'fee':null}");
  }

  @Test
  void heartbeatsThatWaitedThroughDowntimeKeepASessionAlive() throws Exception {
    sessions.send("s", "{'op':'put','join':'t','row':{'id':1,'ric':'A'}}");
    sessions.restore(3);
    sessions.now += 100 * SimulatedSessions.EXPIRE_AFTER;
    sessions.send("s", "{'op':'heartbeat'}");
    sessions.readUpToNow();
    sessions.settle();
    assertThat(sessions.rows).hasSize(1);

    sessions.now += SimulatedSessions.EXPIRE_AFTER;
    sessions.readUpToNow();
    sessions.settle();
    assertThat(sessions.rows).isEmpty();
  }

  @Test
  void aBadCommandIsARejectAndChangesNothing() throws Exception {
    sessions.send("s", "{'op':'join','join':'f','right':'fees','on':['ric','venue'],'key':['id']}");
    int stateBefore = sessions.stateSize();

    assertRejected("nonsense", "not JSON");
    assertRejected("[]", "not a JSON object");
    assertRejected("{'op':'pot'}", "did you mean \"put\"?");
    assertRejected("{'op':7}", "\"op\" must be text");
    assertRejected("{'op':'close','jion':'t'}", "did you mean \"join\"?");
    assertRejected("{'op':'put','join':'t'}", "lacks \"row\"");
    assertRejected("{'op':'put','join':'t','row':[]}", "must be a JSON object");
    assertRejected("{'op':'drop','join':'u'}", "no join named \"u\"");
    assertRejected(JOIN.replace("prices", "orders"), "\"orders\" is not joinable");
    assertRejected(JOIN.replace("prices", "fees"), "key of fees, which is ric, venue");
    assertRejected(JOIN.replace("['id']", "[]"), "lacks \"key\"");
    assertRejected(JOIN.replace("['id']", "['id','id']"), "names \"id\" twice");
    assertRejected(JOIN.replace("['id']", "['ric']"), "another join named \"t\"");
    assertRejected(JOIN.replace("}", ",'how':'full'}"), "one of left, inner");
    assertRejected("{'op':'put','join':'t','row':{'ric':'A'}}", "key column \"id\" must hold");
    assertRejected("{'op':'put','join':'t','row':{'id':1,'ric':7}}", "is not text");
    assertRejected("{'op':'put','join':'f','row':{'id':1,'ric':'A','venue':'x'}}", "\"venue\"");
    assertRejected(
        "{'op':'put','join':'t','row':{'id':1,'bid':1,'bid_right':2}}", "two columns named");
    assertRejected(
        "{'op':'put','join':'t','row':{'id':1,'x':" + "[".repeat(99) + "}}", "past a limit");

    assertThat(sessions.settle()).isZero();
    assertThat(sessions.stateSize()).isEqualTo(stateBefore);
  }

  @Test
  void aSessionPastItsLimitsIsRefusedUntilItMakesRoom() throws Exception {
    for (int i = 1; i < Limits.SESSION_JOINS; i++) {
      sessions.send("s", JOIN.replace("'t'", "'t" + i + "'"));
    }
    String put = "{'op':'put','join':'t','row':{'id':%d}}";
    for (int id = 0; id < Limits.SESSION_ROWS; id++) {
      sessions.send("s", put.formatted(id));
    }
    assertThat(sessions.rejects).isEmpty();
    assertRejected(JOIN.replace("'t'", "'more'"), "at most 100 joins");
    assertRejected(put.formatted(-1), "at most 100000 rows");

    sessions.send("s", put.formatted(5));
    sessions.send("s", put.formatted(5).replace("put", "delete"));
    sessions.send("s", put.formatted(-1));
    sessions.send("other", JOIN);
    assertThat(sessions.rejects).isEmpty();
  }

  private void assertRejected(String command, String reason) throws Exception {
    sessions.send("s", command);
    assertThat(sessions.rejects).as(command).hasSize(1);
    Reject reject = sessions.rejects.remove(0);
    assertThat(reject.session()).isEqualTo("s");
    assertThat(reject.reason()).contains(reason);
  }
}
