package dev.tenon.jobs.kafka.source.poll;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.live.Desk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PartitionPollerTest {
  private final AtomicInteger ownConsumers = new AtomicInteger();
  private final List<Table> tables = new ArrayList<>();
  private Desk desk;
  private SharedConsumer shared;
  private long now;

  @BeforeEach
  void connect(@TempDir Path folder) {
    desk = new Desk(folder);
    desk.create(1, "a", "b");
    shared = new SharedConsumer(() -> desk.clients.consumer());
  }

  @AfterEach
  void close() throws IOException {
    tables.forEach(table -> table.poller.close());
    desk.close();
  }

  @Test
  void aTableThatTakesNothingLosesNoRecordAndHoldsUpNoOther() throws Exception {
    Table stuck = rested("a");
    Table other = rested("b");
    List<String> keys = IntStream.range(0, 8).mapToObj(Integer::toString).toList();

    for (String key : keys) {
      desk.send("a", key + "|" + "x".repeat(400_000));
      desk.send("b", key + "|y");
      other.readUpTo(Integer.parseInt(key) + 1);
    }
    assertThat(ownConsumers).hasValue(2);
    stuck.readUpTo(keys.size());

    assertThat(other.keys).isEqualTo(keys);
    assertThat(stuck.keys).isEqualTo(keys);
    assertThat(ownConsumers).hasValue(3);
  }

  @Test
  void twoTablesOfOneTopicBothGetItsRecords() throws Exception {
    Table first = rested("a");
    Table second = rested("a");

    desk.send("a", "1|x");

    assertThat(first.readUpTo(1)).containsExactly("1");
    assertThat(second.readUpTo(1)).containsExactly("1");
  }

  @Test
  void aPausedPartitionGetsNothingUntilItIsResumed() throws Exception {
    Table paused = rested("a");
    Table other = rested("b");
    paused.paused = true;

    desk.send("a", "1|x");
    desk.send("b", "2|x");
    other.readUpTo(1);
    paused.poll();
    assertThat(paused.keys).isEmpty();
    paused.paused = false;

    assertThat(paused.readUpTo(1)).containsExactly("1");
  }

  @Test
  void aFailureReachesOnlyTheTableThatItConcerns() throws Exception {
    desk.send("a", "1|x");
    Table lost = rested("a");
    Table other = rested("b");

    desk.topics.await("delete", desk.topics.admin().deleteTopics(List.of(desk.topic("a"))).all());
    desk.await(() -> desk.create(1, "a"));
    assertThatThrownBy(() -> lost.readUpTo(2)).isInstanceOf(OffsetOutOfRangeException.class);

    desk.send("b", "2|x");
    assertThat(other.readUpTo(1)).containsExactly("2");
  }

  /** A table that has been silent for so long that it has given up its consumer. */
  private Table rested(String topic) throws InterruptedException {
    Table table = new Table(new TopicPartition(desk.topic(topic), 0));
    tables.add(table);
    table.readUpTo(desk.records(topic).size());
    for (long step :
        new long[] {0, PartitionPoller.SILENT_MILLIS, PartitionPoller.OVERLAP_MILLIS}) {
      now += step;
      table.poll();
    }
    return table;
  }

  private final class Table implements PartitionPoller.Partition {
    final PartitionPoller poller = new PartitionPoller(this::newConsumer, shared, () -> now);
    final List<String> keys = new ArrayList<>();
    final TopicPartition partition;
    long offset;
    boolean paused;

    Table(TopicPartition partition) {
      this.partition = partition;
    }

    Consumer<byte[], byte[]> newConsumer() {
      ownConsumers.incrementAndGet();
      return desk.clients.consumer();
    }

    void poll() throws InterruptedException {
      PartitionBatch batch = poller.poll(List.of(this), Duration.ofMillis(20)).get(0);
      batch.records().forEach(record -> keys.add(new String(record.key(), UTF_8)));
      offset = batch.next();
    }

    List<String> readUpTo(long end) throws InterruptedException {
      Instant deadline = Instant.now().plusSeconds(60);
      while (offset < end) {
        assertThat(Instant.now()).isBefore(deadline);
        poll();
      }
      return keys;
    }

    @Override
    public TopicPartition partition() {
      return partition;
    }

    @Override
    public long offset() {
      return offset;
    }

    @Override
    public boolean isPaused() {
      return paused;
    }

    @Override
    public boolean hasBacklog() {
      return false;
    }
  }
}
