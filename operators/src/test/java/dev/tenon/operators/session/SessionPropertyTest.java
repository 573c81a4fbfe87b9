package dev.tenon.operators.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.live.Change;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random commands, ticks, silences and restores against a model. */
class SessionPropertyTest {
  private static final class ModelJoin {
    final String how;
    final Map<Integer, String> ricsById = new HashMap<>();

    ModelJoin(String how) {
      this.how = how;
    }
  }

  private final Map<String, Map<String, ModelJoin>> open = new HashMap<>();
  private final Map<String, Long> heard = new HashMap<>();
  private final Map<String, Integer> bids = new HashMap<>();
  private int bad;
  private Random random;
  private SimulatedSessions sessions;

  @AfterEach
  void close() throws Exception {
    sessions.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6})
  void equalsTheModelAndEndsWithNoState(int seed) throws Exception {
    random = new Random(seed);
    sessions = new SimulatedSessions(random);
    for (int step = 1; step <= 1200; step++) {
      switch (random.nextInt(10)) {
        case 0, 1 -> tick();
        case 2 -> passTime(random.nextInt(500));
        default -> command("s" + random.nextInt(4), "j" + random.nextInt(2));
      }
      sessions.view.deliverSome();
      if (step % 500 == 0) {
        sessions.restore(1 + random.nextInt(3));
      }
      if (step % 30 == 0) {
        assertSettled();
      }
    }
    passTime(SimulatedSessions.EXPIRE_AFTER);
    bids.keySet().forEach(ric -> sessions.tick(Change.Kind.DELETE, "prices", ric));
    assertSettled();
    assertThat(sessions.rows).isEmpty();
    assertThat(sessions.stateSize()).isZero();
  }

  private void tick() {
    String ric = "R" + random.nextInt(3);
    if (random.nextInt(4) == 0) {
      bids.remove(ric);
      sessions.tick(Change.Kind.DELETE, "prices", ric);
    } else {
      bids.put(ric, random.nextInt(100));
      sessions.tick(Change.Kind.PUT, "prices", ric, bids.get(ric));
    }
  }

  private void passTime(long millis) throws Exception {
    sessions.now += millis;
    sessions.readUpToNow();
    open.keySet().removeIf(id -> heard.get(id) + SimulatedSessions.EXPIRE_AFTER <= sessions.now);
  }

  private void command(String id, String name) throws Exception {
    heard.put(id, sessions.now);
    Map<String, ModelJoin> joins = open.computeIfAbsent(id, unused -> new HashMap<>());
    ModelJoin join = joins.get(name);
    int row = random.nextInt(3);
    int dice = random.nextInt(20);
    if (dice < 4) {
      String how = random.nextBoolean() ? "left" : "inner";
      sessions.send(
          id,
          "{'op':'join','join':'%s','right':'prices','on':['ric'],'key':['id'],'how':'%s'}"
              .formatted(name, how));
      bad += joins.computeIfAbsent(name, unused -> new ModelJoin(how)).how.equals(how) ? 0 : 1;
    } else if (dice == 4) {
      sessions.send(id, "{'op':'close'}");
      joins.clear();
    } else if (dice == 5) {
      sessions.send(id, "{'op':'heartbeat'}");
    } else {
      Map<Integer, String> rows = join == null ? new HashMap<>() : join.ricsById;
      bad += join == null ? 1 : 0;
      if (dice == 6) {
        sessions.send(id, "{'op':'drop','join':'%s'}".formatted(name));
        joins.remove(name);
      } else if (dice < 10) {
        sessions.send(id, "{'op':'delete','join':'%s','row':{'id':%d}}".formatted(name, row));
        rows.remove(row);
      } else {
        rows.put(row, "R" + random.nextInt(3));
        sessions.send(
            id,
            "{'op':'put','join':'%s','row':{'id':%d,'ric':'%s'}}"
                .formatted(name, row, rows.get(row)));
      }
    }
  }

  private void assertSettled() throws Exception {
    Map<String, String> expected = new HashMap<>();
    open.forEach(
        (id, joins) ->
            joins.forEach(
                (name, join) ->
                    join.ricsById.forEach(
                        (row, ric) -> {
                          if (join.how.equals("left") || bids.containsKey(ric)) {
                            expected.put(
                                "{'session':'%s','join':'%s','key':{'id':%d}}"
                                    .formatted(id, name, row),
                                "{'id':%d,'ric':'%s','bid':%s}".formatted(row, ric, bids.get(ric)));
                          }
                        })));
    sessions.settle();
    assertThat(sessions.rows).isEqualTo(expected);
    assertThat(sessions.rejects).hasSize(bad);
  }
}
