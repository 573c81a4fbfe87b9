package dev.tenon.operators.timeline.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class PendingEventsTest {
  private record Stamp(long millis, int nanos, int partition, long offset) {
    static final Comparator<Stamp> ORDER =
        Comparator.comparingLong(Stamp::millis)
            .thenComparingInt(Stamp::nanos)
            .thenComparingInt(Stamp::partition)
            .thenComparingLong(Stamp::offset);
  }

  @Property(tries = 200, seed = "1", shrinking = ShrinkingMode.OFF)
  void eventsSortByTimePartitionAndOffsetHoweverTheirTimesAreSpread(@ForAll long seed) {
    Random random = new Random(seed);
    long spread = 1L << random.nextInt(48);
    List<Stamp> stamps = new ArrayList<>();
    PendingEvents arrivals = new PendingEvents(0);
    for (int blocks = random.nextInt(12); blocks > 0; blocks--) {
      EventBuffer buffer = new EventBuffer();
      for (int events = random.nextInt(60); events > 0; events--) {
        long millis = random.nextInt(4) == 0 ? random.nextLong(-spread, spread) : random.nextInt(9);
        Stamp stamp = new Stamp(millis, random.nextInt(3), random.nextInt(3), random.nextInt(99));
        stamps.add(stamp);
        long rank = Event.rank(stamp.nanos, Event.Kind.ROW, stamp.partition, random.nextInt(2));
        buffer.add(millis, rank, stamp.offset, new byte[3], 3, new byte[random.nextInt(20)]);
      }
      byte[] block = buffer.take();
      Event event = new Event();
      for (int at = 0; at < block.length; at = event.end()) {
        arrivals.add(event.pointTo(block, at));
      }
    }

    arrivals.sort();

    List<Stamp> sorted = new ArrayList<>();
    Event event = new Event();
    for (int index = 0; index < arrivals.count(); index++) {
      arrivals.read(index, event);
      sorted.add(new Stamp(event.millis(), event.nanos(), event.partition(), event.offset()));
    }
    assertThat(sorted).isEqualTo(stamps.stream().sorted(Stamp.ORDER).toList());
    assertThat(arrivals.countUpTo(4)).isEqualTo(stamps.stream().filter(s -> s.millis <= 4).count());
  }
}
