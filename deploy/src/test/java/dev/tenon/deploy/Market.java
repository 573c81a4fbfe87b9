package dev.tenon.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Writes prices, orders, quotes and trades to a broker, and knows what their joins must be. */
final class Market implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final int RICS = 22;
  private static final String PIPELINE =
      """
      name: desk
      kafka: {bootstrap.servers: "%s"}
      idle-after: never
      tables:
        prices: {kafka: prices, columns: {ric: INT, bid: INT}, key: ric}
        orders: {kafka: orders, columns: {id: INT, ric: INT}, key: id}
        quotes: {kafka: quotes, columns: {ts: TIMESTAMP(3), ric: INT, bid: INT}, time: ts}
        trades: {kafka: trades, columns: {ts: TIMESTAMP(3), ric: INT, id: INT}, time: ts}
        names: {file: names.csv, key: ric}
        lots: {file: lots.csv, key: ric, refresh: 1s}
        quoted: {join: {left: orders, right: prices, on: ric, how: left}}
        named: {join: {left: quoted, right: names, on: ric}}
        view: {join: {left: named, right: lots, on: ric}, select: [id, ric, bid, name, lot]}
        priced: {asof: {left: trades, right: quotes, on: ts, by: ric}, select: [id, bid]}
      outputs:
        view: {kafka: view}
        priced: {kafka: priced}
      sessions: {joinable: prices, expire-after: 1h}
      """;

  private final String broker;
  private final Path folder;
  private int lot;
  private final KafkaProducer<String, String> producer;
  private final Random random = new Random(7);
  private final Map<Integer, Integer> bids = new HashMap<>();
  private final Map<Integer, Integer> orders = new HashMap<>();
  private final List<String> priced = new ArrayList<>();
  private LocalDateTime now = LocalDateTime.of(2024, 1, 2, 9, 0);

  /** Writes desk.yaml and its files, and opens a session. */
  Market(String broker, Path folder) throws IOException {
    this.broker = broker;
    this.folder = folder;
    this.producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", broker), new StringSerializer(), new StringSerializer());
    Files.writeString(folder.resolve("desk.yaml"), PIPELINE.formatted(broker));
    write("names.csv", "name", ric -> "N" + ric);
    replaceLots();
    send(
        "desk.session-commands",
        1,
        "{\"op\":\"join\",\"join\":\"t\",\"right\":\"prices\",\"on\":[\"ric\"],\"key\":[\"n\"]}");
    send("desk.session-commands", 1, "{\"op\":\"put\",\"join\":\"t\",\"row\":{\"n\":1,\"ric\":3}}");
  }

  synchronized void replaceLots() throws IOException {
    lot++;
    write("lots.csv", "lot", ric -> Integer.toString(lot));
  }

  private void write(String file, String column, IntFunction<String> value) throws IOException {
    Path partial =
        Files.write(
            folder.resolve("partial"),
            Stream.concat(
                    Stream.of("ric," + column),
                    IntStream.range(0, RICS).mapToObj(ric -> ric + "," + value.apply(ric)))
                .toList());
    Files.move(partial, folder.resolve(file), StandardCopyOption.ATOMIC_MOVE);
  }

  /** Records of an earlier job, which only {@code --reset-outputs} may remove. */
  void leaveStaleOutputs() {
    send(new ProducerRecord<>("view", "{\"id\":-1}", "{\"id\":-1}"));
    send(new ProducerRecord<>("priced", "{\"id\":-1}"));
    producer.flush();
  }

  /** Waits for a trade that is yet to be made. */
  void awaitMoreRows() {
    int written = expectedPriced().size();
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(500))
        .ignoreExceptions()
        .until(() -> allRows("priced").size() > written);
  }

  void awaitTheModel() {
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(500))
        .untilAsserted(
            () -> {
              assertThat(allRows("priced")).isEqualTo(expectedPriced());
              assertThat(currentRows("view")).isEqualTo(expectedView());
              assertThat(currentRows("desk.session-rows"))
                  .containsExactly("{\"n\":1,\"ric\":3,\"bid\":%d}".formatted(bids.get(3)));
            });
    assertThat(allRows("desk.rejects")).isEmpty();
  }

  /** One price tick, one order that comes, moves or goes, and one trade. */
  synchronized void step() {
    int ric = random.nextInt(20);
    int bid = random.nextInt(1000);
    bids.put(ric, bid);
    send("prices", ric, "{\"ric\":%d,\"bid\":%d}".formatted(ric, bid));
    send("quotes", ric, "{\"ts\":\"%s\",\"ric\":%d,\"bid\":%d}".formatted(tick(), ric, bid));

    int id = random.nextInt(200);
    int traded = random.nextInt(RICS);
    boolean cancelled = random.nextInt(5) == 0;
    orders.compute(id, (key, old) -> cancelled ? null : traded);
    send("orders", id, cancelled ? null : "{\"id\":%d,\"ric\":%d}".formatted(id, traded));
    send(
        "trades",
        traded,
        "{\"ts\":\"%s\",\"ric\":%d,\"id\":%d}".formatted(tick(), traded, priced.size()));
    priced.add("{\"id\":%d,\"bid\":%d}".formatted(priced.size(), bids.get(traded)));
  }

  /** Moves time past every trade so far, in every partition, with rows that never go out. */
  synchronized void ringTheBell() {
    now = now.plusHours(1);
    for (String topic : List.of("quotes", "trades")) {
      producer
          .partitionsFor(topic)
          .forEach(
              partition ->
                  send(
                      new ProducerRecord<>(
                          topic,
                          partition.partition(),
                          "bell",
                          "{\"ts\":\"%s\",\"ric\":-1}".formatted(now))));
    }
    producer.flush();
  }

  private synchronized List<String> expectedView() {
    return orders.entrySet().stream()
        .map(
            order ->
                "{\"id\":%d,\"ric\":%d,\"bid\":%d,\"name\":\"N%d\",\"lot\":%d}"
                    .formatted(
                        order.getKey(),
                        order.getValue(),
                        bids.get(order.getValue()),
                        order.getValue(),
                        lot))
        .sorted()
        .toList();
  }

  private synchronized List<String> expectedPriced() {
    return priced.stream().sorted().toList();
  }

  private List<String> currentRows(String topic) {
    Map<String, String> rows = new HashMap<>();
    committed(topic).forEach(record -> rows.compute(record.key(), (key, old) -> record.value()));
    return rows.values().stream().sorted().toList();
  }

  private List<String> allRows(String topic) {
    return committed(topic).stream().map(ConsumerRecord::value).sorted().toList();
  }

  private List<ConsumerRecord<String, String>> committed(String topic) {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            broker,
            "isolation.level",
            "read_committed",
            "allow.auto.create.topics",
            false,
            "fetch.max.wait.ms",
            20);
    try (KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(info -> new TopicPartition(topic, info.partition()))
              .toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      List<ConsumerRecord<String, String>> records = new ArrayList<>();
      while (partitions.stream()
          .anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
        consumer.poll(Duration.ofMillis(100)).forEach(records::add);
      }
      return records;
    }
  }

  private LocalDateTime tick() {
    now = now.plus(Duration.ofMillis(7));
    return now;
  }

  private void send(String topic, int key, String value) {
    send(new ProducerRecord<>(topic, Integer.toString(key), value));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A lost record shows as a missing row.
  private void send(ProducerRecord<String, String> record) {
    producer.send(record);
  }

  @Override
  public void close() {
    producer.close();
  }
}
