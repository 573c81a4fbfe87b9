package dev.tenon.operators.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.operators.aggregate.BatchAggregation;
import dev.tenon.operators.aggregate.NaiveAggregates;
import dev.tenon.operators.aggregate.NaiveAggregates.Weighted;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.timeline.TimeTables;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.spec.Group;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

class GroupTest {
  private static final TableSchema TICKS =
      TimeTables.schema("ticks", "id INT, k STRING, t TIMESTAMP(3), x DOUBLE, w DOUBLE")
          .withTime("t");
  private static final TableSchema ORDERS =
      TimeTables.schema("orders", "id INT, trader STRING, qty BIGINT, note STRING")
          .withKey(List.of("id"));
  private static final Group EVERYTHING =
      new Group(List.of("k"), NaiveAggregates.ALL, null, Duration.ZERO);
  private static final Group POSITIONS =
      Group.by("trader").aggregate("qty", "sum(qty)").aggregate("most", "max(qty)");
  private static final List<String> GROUPS = List.of("a", "b", "c", "");
  private static final long ROOMY = 1 << 20;

  private record Tick(int id, String group, Integer time, Weighted values) {
    static Tick random(Random random, int id) {
      return new Tick(
          id,
          GROUPS.get(random.nextInt(GROUPS.size())),
          random.nextInt(10) == 0 ? null : random.nextInt(20),
          Weighted.random(random, 0.1));
    }

    @Override
    public String toString() {
      return id + "," + group + "," + (time == null ? "" : time) + "," + values;
    }
  }

  @Property(tries = 12, seed = "1", shrinking = ShrinkingMode.OFF)
  void eachChangeSendsJustTheGroupsThatItAltersAndABatchEndsOnTheSame(@ForAll long seed)
      throws Exception {
    Random random = new Random(seed);
    boolean changing = random.nextInt(3) > 0;
    SimulatedGroup live =
        new SimulatedGroup(
            changing ? TICKS.withKey(List.of("id")) : TICKS,
            EVERYTHING,
            random.nextBoolean() ? 1 : ROOMY);
    Map<Integer, Tick> rows = new LinkedHashMap<>();
    List<String> known = List.of();
    for (int i = 0; i < 120; i++) {
      int id = changing ? random.nextInt(15) : i;
      rows.remove(id);
      if (changing && random.nextInt(3) == 0) {
        live.delete(String.valueOf(id));
      } else {
        rows.put(id, Tick.random(random, id));
        live.put(rows.get(id).toString());
      }
      if (i == 20) {
        live.load();
      }
      List<String> now = i < 20 ? List.of() : naive(rows.values());
      assertThat(live.take()).containsExactlyInAnyOrderElementsOf(differences(known, now));
      known = now;
      if (random.nextInt(25) == 0) {
        live.restart(1 + random.nextInt(3));
      }
    }
    live.close();

    List<String> texts = rows.values().stream().map(Tick::toString).toList();
    assertThat(
            TimeTables.run(
                BatchAggregation.run(
                    "totals",
                    TimeTables.table(TimeTables.batchEnvironment(3), TICKS, texts),
                    BoundGroup.of("totals", TICKS, EVERYTHING))))
        .isEqualTo(known);
  }

  private static List<String> naive(Collection<Tick> rows) {
    List<String> groups = new ArrayList<>();
    for (String group : GROUPS) {
      List<Weighted> members =
          rows.stream()
              .filter(row -> row.group.equals(group))
              .sorted(Comparator.comparing(Tick::time, Comparator.nullsFirst(Integer::compare)))
              .map(Tick::values)
              .toList();
      if (!members.isEmpty()) {
        groups.add(group + "," + NaiveAggregates.of(members));
      }
    }
    return groups;
  }

  private static List<String> differences(List<String> before, List<String> after) {
    return Stream.concat(
            after.stream().filter(row -> !before.contains(row)).map(row -> "+" + row),
            GROUPS.stream()
                .filter(group -> has(before, group) && !has(after, group))
                .map(group -> "-" + group))
        .toList();
  }

  private static boolean has(List<String> rows, String group) {
    return rows.stream().anyMatch(row -> row.startsWith(group + ","));
  }

  @Property(tries = 2, seed = "1", shrinking = ShrinkingMode.OFF)
  void theExtremesOfALargeGroupGoBackAndItsStateIsFreed(@ForAll long seed) throws Exception {
    Random random = new Random(seed);
    SimulatedGroup live =
        new SimulatedGroup(
            ORDERS,
            Group.by("trader").aggregate("low", "min(qty)").aggregate("high", "max(qty)"),
            20_000);
    TreeMap<Integer, Integer> idsByQuantity = new TreeMap<>();
    for (int id = 0; id < 6000; id++) {
      int quantity = random.nextInt(100_000) * 10_000 + id;
      idsByQuantity.put(quantity, id);
      live.put(id + ",a," + quantity);
    }
    live.load();
    String sent = live.take().get(0);
    while (!idsByQuantity.isEmpty()) {
      assertThat(sent).isEqualTo("+a," + idsByQuantity.firstKey() + "," + idsByQuantity.lastKey());
      int near = Math.min(random.nextInt(1_500_000_000) - 250_000_000, idsByQuantity.lastKey());
      live.delete(String.valueOf(idsByQuantity.remove(idsByQuantity.ceilingKey(near))));
      sent = live.take().stream().findFirst().orElse(sent);
      if (random.nextInt(2000) == 0) {
        live.restart(1 + random.nextInt(3));
      }
    }
    assertThat(sent).isEqualTo("-a");
    assertThat(live.stateSize()).isZero();
    live.close();
  }

  @Test
  void aConflatedGroupGoesOutOnceAnIntervalAlsoAcrossARestartAndALaterConsumerKeepsStep()
      throws Exception {
    SimulatedGroup live =
        new SimulatedGroup(ORDERS, POSITIONS.conflate(Duration.ofMillis(100)), ROOMY);
    live.put("1,a,10");
    live.load();
    assertThat(live.take()).containsExactly("+a,10,10");
    live.put("1,a,11");
    live.put("2,b,1");
    live.pass(50);
    live.put("1,a,12");
    live.delete("2");
    live.addConsumer();
    live.pass(49);
    assertThat(live.take()).containsExactly("+a,10,10@2");
    live.pass(1);
    assertThat(live.take()).containsExactly("+a,12,12");
    live.delete("1");
    live.pass(100);
    assertThat(live.take()).containsExactly("-a");
    assertThat(live.stateSize()).isZero();
    live.close();
  }

  @Test
  void aGroupHasNoRowWhileItsSumDoesNotFit() throws Exception {
    SimulatedGroup live = new SimulatedGroup(ORDERS, POSITIONS, ROOMY);
    live.load();
    live.put("1,a,1");
    live.put("2,a," + Long.MAX_VALUE);
    live.put("2,a," + Long.MAX_VALUE + ",only the note changes");
    live.delete("2");
    assertThat(live.take()).containsExactly("+a,1,1", "-a", "+a,1,1");
    assertThat(live.rejects)
        .singleElement()
        .extracting(Reject::reason)
        .asString()
        .contains("group \"a\"", "does not fit BIGINT");
    live.close();
  }

  @Test
  void firstAndLastNeedATime() {
    assertThatThrownBy(
            () -> BoundGroup.of("totals", ORDERS, POSITIONS.aggregate("n", "last(note)")))
        .hasMessageContaining("last(note) needs a time");
  }
}
