package dev.tenon.benchmarks.kafka;

import dev.tenon.benchmarks.asof.TickBacklog;
import dev.tenon.benchmarks.asof.TickRecords;
import dev.tenon.benchmarks.harness.Bench;
import dev.tenon.benchmarks.harness.Measurements;
import dev.tenon.benchmarks.harness.Ratio;
import dev.tenon.benchmarks.harness.Trial;
import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.schemas.Choices;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * An as-of join from topic to topic, exactly once, of 2M trades and 10M quotes that lie in the
 * topics when a new process starts. The clock runs from when the broker appends the first result
 * until a reader has the last, committed. Then every row is read again and checked.
 */
public final class BacklogWorkloads {
  static final String RATE = "rows/s";

  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final String PIPELINE =
      """
      state: %1$s
      checkpoint-every: %2$dms
      tables:
        trades: {kafka: trades, format: %3$s, columns: {ts: TIMESTAMP(3), ric: STRING, id: BIGINT, quantity: INT}, time: ts}
        quotes: {kafka: quotes, format: %3$s, columns: {ts: TIMESTAMP(3), ric: STRING, bid: DOUBLE, ask: DOUBLE}, time: ts}
        priced: {asof: {left: trades, right: quotes, on: ts, by: ric}}
      outputs:
        priced: {kafka: %1$s, format: %3$s}
      """;

  private final Bench bench;
  private final BrokerTrial trial;
  private final TickRecords format;
  private final KafkaClients clients;
  private final TickBacklog backlog;
  private int outputs;

  private interface Contender {
    void start(String output) throws IOException;
  }

  private BacklogWorkloads(Bench bench, BrokerTrial trial, TickRecords format)
      throws ExecutionException, InterruptedException {
    this.bench = bench;
    this.trial = trial;
    this.format = format;
    clients = clients(trial.broker());
    backlog = new TickBacklog(format, bench.scaled(2_000_000));
    create(TickBacklog.TRADES, Map.of());
    create(TickBacklog.QUOTES, Map.of());
    backlog.fill(clients, KafkaWorkloads.PARALLELISM);
  }

  public static List<Ratio> json(Bench bench) throws Exception {
    try (BrokerTrial trial = new BrokerTrial(bench)) {
      BacklogWorkloads topics = new BacklogWorkloads(bench, trial, TickRecords.JSON);
      Measurements tenon = topics.tenon();
      String work = "As-of, JSON topic to topic, exactly-once";
      String peer = "Flink SQL temporal join on the heap";
      return List.of(
          Ratio.of(work, peer, RATE, tenon, topics.flinkSql(false), 15),
          Ratio.of(work, peer + ", watermarks aligned", RATE, tenon, topics.flinkSql(true), 0));
    }
  }

  public static List<Ratio> avro(Bench bench) throws Exception {
    try (BrokerTrial trial = new BrokerTrial(bench)) {
      BacklogWorkloads topics = new BacklogWorkloads(bench, trial, TickRecords.AVRO);
      Measurements tenon = topics.tenon();
      Measurements counting =
          bench.measure(
              "A consumer",
              bench.java(CountingConsumer.class, trial.broker(), topics.backlog.rows()));
      return List.of(
          Ratio.ofUnlikeWork(
              "As-of, Avro topic to topic, exactly-once",
              "A consumer that only counts the inputs",
              RATE,
              tenon,
              counting,
              0.5));
    }
  }

  private Measurements tenon() throws Exception {
    return measure(
        "Tenon",
        output ->
            trial.startTenon(
                PIPELINE.formatted(output, KafkaWorkloads.COMMIT_MILLIS, Choices.spell(format))));
  }

  private Measurements flinkSql(boolean aligned) throws Exception {
    return measure(
        "Flink SQL",
        output ->
            trial.start(
                bench.java(
                    FlinkSqlTopics.class, trial.broker(), output, trial.path(output), aligned)));
  }

  private Measurements measure(String name, Contender contender) throws Exception {
    List<Trial> runs = new ArrayList<>();
    for (int run = 0; run < bench.repeats(); run++) {
      String output = "priced-" + ++outputs;
      create(output, Map.of("message.timestamp.type", "LogAppendTime"));
      contender.start(output);
      long first = read(output, value -> {});
      long rate = backlog.rows() * 1000 / (System.currentTimeMillis() - first);
      runs.add(trial.result(name, Map.of(RATE, Long.toString(rate))));
      trial.kill();
      TickBacklog.Check check = backlog.new Check();
      read(output, check::take);
      check.end();
    }
    return new Measurements(runs, backlog.trades() + " right rows");
  }

  private interface Values {
    void take(byte[] value) throws IOException;
  }

  /**
   * Reads a record for each trade and any others that are committed; returns the earliest stamp.
   */
  private long read(String topic, Values values) throws IOException {
    long first = Long.MAX_VALUE;
    try (Consumer<byte[], byte[]> consumer = fromStart(clients, topic)) {
      Instant deadline = Instant.now().plus(PATIENCE);
      for (long count = 0; count < backlog.trades() || hasMore(consumer); ) {
        if (Instant.now().isAfter(deadline)) {
          throw new IllegalStateException("%s has stopped at %d rows".formatted(topic, count));
        }
        long before = count;
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
          first = Math.min(first, record.timestamp());
          values.take(record.value());
          count++;
        }
        deadline = count > before ? Instant.now().plus(PATIENCE) : deadline;
      }
    }
    return first;
  }

  /** A lag of one is the marker of a commit. */
  private static boolean hasMore(Consumer<?, ?> consumer) {
    return consumer.assignment().stream()
        .anyMatch(partition -> consumer.currentLag(partition).orElse(0) > 1);
  }

  private void create(String topic, Map<String, String> settings)
      throws ExecutionException, InterruptedException {
    try (Admin admin = Admin.create(clients.adminProperties())) {
      NewTopic wanted = new NewTopic(topic, KafkaWorkloads.PARALLELISM, (short) 1);
      admin.createTopics(List.of(wanted.configs(settings))).all().get();
    }
  }

  static KafkaClients clients(String broker) {
    return new KafkaClients(LiveSettings.of(Map.of("bootstrap.servers", broker), ""));
  }

  static Consumer<byte[], byte[]> fromStart(KafkaClients clients, String... topics) {
    Consumer<byte[], byte[]> consumer = clients.consumer();
    consumer.assign(
        Arrays.stream(topics)
            .flatMap(
                topic ->
                    IntStream.range(0, KafkaWorkloads.PARALLELISM)
                        .mapToObj(partition -> new TopicPartition(topic, partition)))
            .toList());
    consumer.assignment().forEach(partition -> consumer.seek(partition, 0));
    return consumer;
  }
}
