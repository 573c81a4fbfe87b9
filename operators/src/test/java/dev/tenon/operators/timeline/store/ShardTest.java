package dev.tenon.operators.timeline.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.table.data.TimestampData;
import org.junit.jupiter.api.Test;

class ShardTest {
  @Property(tries = 10, seed = "1", shrinking = ShrinkingMode.OFF)
  void theMapAndTheQueueEqualPlainOnesAcrossEvictionsAndRestores(@ForAll long seed)
      throws Exception {
    Random random = new Random(seed);
    try (var harness =
        new KeyedOneInputStreamOperatorTestHarness<Integer, Integer, Integer>(
            new StreamMap<>(x -> x), x -> x, Types.INT)) {
      harness.open();
      harness.getOperator().setCurrentKey(1);
      MapState<Long, byte[]> pages =
          harness.getOperator().getKeyedStateStore().getMapState(Shard.descriptor());
      Shard shard = new Shard(1, pages);
      Map<Integer, byte[]> values = new HashMap<>();
      PriorityQueue<Long> times = new PriorityQueue<>();
      for (int step = 0; step < 20_000; step++) {
        int key = random.nextInt(1000);
        assertThat(shard.map().get(mapKey(key))).isEqualTo(values.get(key));
        boolean growing = step / 4000 % 2 == 0;
        if (random.nextInt(20) < (growing ? 18 : 1)) {
          byte[] value = new byte[random.nextInt(100) == 0 ? 5000 : 40 * random.nextInt(3)];
          random.nextBytes(value);
          values.put(key, value);
          shard.map().put(mapKey(key), value, value.length);
        } else {
          values.remove(key);
          shard.map().remove(mapKey(key));
        }
        long time = (long) step + random.nextInt(9000);
        times.add(time);
        shard.remind(Event.Kind.DEADLINE, TimestampData.fromEpochMillis(time), mapKey(key));
        switch (random.nextInt(600)) {
          case 0 -> shard.evict();
          case 1, 2, 3 -> shard.store();
          case 4, 5 -> {
            shard.store();
            shard = new Shard(1, pages);
          }
          case 6, 7 -> drain(shard, step, times);
          default -> {}
        }
      }
      drain(shard, Long.MAX_VALUE, times);
      for (int key : values.keySet()) {
        shard.map().remove(mapKey(key));
      }
      shard.store();
      assertThat(pages.keys()).as("only the header is left").containsExactly(0L);
      shard.evict();
      assertThat(shard.memory()).isZero();
    }
  }

  @Test
  void shardsSpreadEvenlyOverSubtasks() {
    for (int keyGroups : List.of(128, 240)) {
      Map<Integer, Long> shares =
          IntStream.range(0, Sharding.SHARDS)
              .mapToObj(
                  shard ->
                      KeyGroupRangeAssignment.assignKeyToParallelOperator(
                          Sharding.flinkKey(shard), keyGroups, 8))
              .collect(Collectors.groupingBy(subtask -> subtask, Collectors.counting()));
      assertThat(shares.values()).containsOnly(16L);
    }
  }

  private static void drain(Shard shard, long horizon, PriorityQueue<Long> expected)
      throws Exception {
    Event[] batch = {new Event(), new Event(), new Event()};
    shard.drain(
        horizon,
        batch,
        event ->
            assertThat(event.millis()).isLessThanOrEqualTo(horizon).isEqualTo(expected.remove()));
    assertThat(expected.isEmpty() || expected.peek() > horizon).isTrue();
  }

  private static MapKey mapKey(int key) {
    return MapKey.of(String.valueOf(key).getBytes(UTF_8));
  }
}
