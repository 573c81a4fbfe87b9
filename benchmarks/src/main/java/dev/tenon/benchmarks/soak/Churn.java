package dev.tenon.benchmarks.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Feeds the soak's pipeline, and knows what its outputs must hold. Orders, symbols and sessions
 * each live for a while and never return, so the live data has a constant size while the keys go
 * on.
 */
final class Churn implements AutoCloseable {
  static final String PIPELINE =
      """
      idle-after: never
      tables:
        prices: {kafka: prices, columns: {ric: INT, bid: INT}, key: ric}
        orders: {kafka: orders, columns: {id: INT, ric: INT}, key: id}
        trades: {kafka: trades, columns: {ts: TIMESTAMP(3), id: INT, venue: INT}, time: ts}
        quotes: {kafka: quotes, columns: {ts: TIMESTAMP(3), venue: INT, ask: INT}, time: ts}
        view: {join: {left: orders, right: prices, on: ric, how: left}}
        priced: {asof: {left: trades, right: quotes, on: ts, by: venue}}
      outputs:
        view: {kafka: view}
        priced: {kafka: priced}
      sessions: {joinable: [prices], expire-after: 1h}
      """;

  private static final String COMMANDS = SoakWorkload.NAME + ".session-commands";
  private static final String SESSION_ROWS = SoakWorkload.NAME + ".session-rows";
  private static final String LOG = "priced";
  private static final List<String> OUTPUTS =
      List.of("view", SESSION_ROWS, LOG, SoakWorkload.NAME + ".rejects");
  private static final int PARTITIONS = 2;
  private static final int ORDERS = 500;
  private static final int SYMBOLS = 50;
  private static final int SESSIONS = 20;
  private static final int VENUES = 10;

  /** A new symbol and a new session come once in so many steps. */
  private static final int STEPS_OF_TURNOVER = 5;

  /** Each step is two seconds of event time, so the watermark passes all but the last two. */
  private static final LocalDateTime EPOCH = LocalDateTime.of(2024, 1, 1, 0, 0);

  private final Random random = new Random(17);
  private final Producer<byte[], byte[]> producer;
  private final Consumer<byte[], byte[]> consumer;
  private final boolean logMayRepeat;
  private final Map<Integer, Integer> bids = new HashMap<>();
  private final Map<Integer, Integer> orders = new HashMap<>();
  private final Map<Integer, Integer> sessions = new HashMap<>();
  private final Map<Integer, Integer> asks = new HashMap<>();
  private final List<String> priced = new ArrayList<>();
  private final BitSet pricedSeen = new BitSet();

  /** The rows of each output but the log, by key. */
  private final Map<String, Map<String, String>> written = new HashMap<>();

  private int step;
  private long records;

  Churn(KafkaClients clients, TopicAdmin topics, boolean logMayRepeat) {
    this.logMayRepeat = logMayRepeat;
    List<NewTopic> all =
        Stream.concat(Stream.of("prices", "orders", "trades", "quotes", COMMANDS), OUTPUTS.stream())
            .map(topic -> new NewTopic(topic, PARTITIONS, (short) 1))
            .toList();
    topics.await("create topics", topics.admin().createTopics(all).all());
    all.forEach(topic -> topics.awaitLeaders(topic.name()));
    producer = clients.producer();
    consumer = clients.consumer();
    consumer.assign(
        OUTPUTS.stream()
            .flatMap(
                topic ->
                    IntStream.range(0, PARTITIONS)
                        .mapToObj(number -> new TopicPartition(topic, number)))
            .toList());
    consumer.assignment().forEach(partition -> consumer.seek(partition, 0));
    while (step < ORDERS) {
      step();
    }
  }

  /** Sends about eight records. */
  void step() {
    int turn = step / STEPS_OF_TURNOVER;
    if (step % STEPS_OF_TURNOVER == 0) {
      if (bids.remove(turn - SYMBOLS) != null) {
        send("prices", null, turn - SYMBOLS, null);
      }
      turnSessionsOver(turn);
    }
    int ric = symbol();
    bids.put(ric, step);
    send("prices", null, ric, "{'ric':%d,'bid':%d}".formatted(ric, step));

    if (orders.remove(step - ORDERS) != null) {
      send("orders", null, step - ORDERS, null);
    }
    for (int id : new int[] {step, Math.max(0, step - random.nextInt(ORDERS))}) {
      int moved = symbol();
      orders.put(id, moved);
      send("orders", null, id, "{'id':%d,'ric':%d}".formatted(id, moved));
    }

    String time = DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(EPOCH.plusSeconds(2L * step));
    int quoted = random.nextInt(VENUES);
    int traded = random.nextInt(VENUES);
    asks.put(quoted, step);
    String trade = "{'ts':'%s','id':%d,'venue':%d".formatted(time, step, traded);
    priced.add(trade + ",'ask':" + asks.get(traded) + "}");
    send(
        "quotes",
        step % PARTITIONS,
        step,
        "{'ts':'%s','venue':%d,'ask':%d}".formatted(time, quoted, step));
    send("trades", step % PARTITIONS, step, trade + "}");
    step++;
  }

  private int symbol() {
    return Math.max(0, step / STEPS_OF_TURNOVER - random.nextInt(SYMBOLS));
  }

  private void turnSessionsOver(int session) {
    if (sessions.remove(session - SESSIONS) != null) {
      send(COMMANDS, null, session - SESSIONS, "{'op':'close'}");
    }
    int ric = symbol();
    sessions.put(session, ric);
    send(
        COMMANDS,
        null,
        session,
        "{'op':'join','join':'t','right':'prices','on':['ric'],'key':['id']}");
    send(
        COMMANDS,
        null,
        session,
        "{'op':'put','join':'t','row':{'id':%d,'ric':%d}}".formatted(session, ric));
  }

  private void send(String topic, @Nullable Integer partition, int key, @Nullable String value) {
    Future<RecordMetadata> unused =
        producer.send(
            new ProducerRecord<>(
                topic,
                partition,
                Integer.toString(key).getBytes(UTF_8),
                value == null ? null : value.replace('\'', '"').getBytes(UTF_8)));
  }

  /** Reads what has been committed. A wrong or repeated row of the log fails at once. */
  void read(Duration wait) {
    for (ConsumerRecord<byte[], byte[]> record : consumer.poll(wait)) {
      records++;
      String row =
          record.value() == null ? null : new String(record.value(), UTF_8).replace('"', '\'');
      if (record.topic().equals(LOG)) {
        checkPriced(requireNonNull(row));
      } else {
        String key = record.key() == null ? "" : new String(record.key(), UTF_8);
        written
            .computeIfAbsent(record.topic(), topic -> new HashMap<>())
            .compute(key, (same, old) -> row);
      }
    }
  }

  private void checkPriced(String row) {
    int id = Integer.parseInt(row.substring(row.indexOf("'id':") + 5, row.indexOf(",'venue'")));
    if (!row.equals(priced.get(id)) || (pricedSeen.get(id) && !logMayRepeat)) {
      throw new IllegalStateException(
          "the log has %s, and should have %s once".formatted(row, priced.get(id)));
    }
    pricedSeen.set(id);
  }

  /**
   * How the outputs differ from what they should hold once all input is read; empty if they do not.
   */
  Optional<String> difference() {
    if (pricedSeen.nextClearBit(0) < step - PARTITIONS) {
      return Optional.of("the log lacks " + priced.get(pricedSeen.nextClearBit(0)));
    }
    Map<String, Set<String>> expected =
        Map.of("view", withBids(orders), SESSION_ROWS, withBids(sessions));
    for (String topic : OUTPUTS) {
      Set<String> lacking = new HashSet<>(expected.getOrDefault(topic, Set.of()));
      List<String> extra =
          written.getOrDefault(topic, Map.of()).values().stream()
              .filter(row -> !lacking.remove(row))
              .toList();
      if (!lacking.isEmpty() || !extra.isEmpty()) {
        return Optional.of("%s lacks %s and should not have %s".formatted(topic, lacking, extra));
      }
    }
    return Optional.empty();
  }

  private Set<String> withBids(Map<Integer, Integer> symbols) {
    return symbols.entrySet().stream()
        .map(
            row ->
                "{'id':%d,'ric':%d,'bid':%s}"
                    .formatted(row.getKey(), row.getValue(), bids.get(row.getValue())))
        .collect(Collectors.toSet());
  }

  /** What has been done so far. */
  String summary() {
    return "%d orders, %d sessions, %d output records"
        .formatted(step, step / STEPS_OF_TURNOVER, records);
  }

  @Override
  public void close() {
    producer.close();
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}
