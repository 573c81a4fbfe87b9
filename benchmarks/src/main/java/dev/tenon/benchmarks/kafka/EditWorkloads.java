package dev.tenon.benchmarks.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.benchmarks.harness.Bench;
import dev.tenon.benchmarks.harness.Measurements;
import dev.tenon.benchmarks.harness.Ratio;
import dev.tenon.benchmarks.harness.Trial;
import dev.tenon.jobs.broker.DevelopmentBroker;
import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.pipeline.LiveSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * An edit beside the first load of the same view, in a 512 MB heap. Each is timed until its last
 * record is committed, and must send exactly the rows that it alters.
 */
public final class EditWorkloads implements AutoCloseable {
  private static final int PRICES = 1000;
  private static final String PIPELINE =
      """
      name: edit
      kafka: {bootstrap.servers: "%s"}
      tables:
        orders: {kafka: orders, columns: {id: INT, ric: INT, quantity: INT}, key: id}
        prices: %s
        view: {join: {left: orders, right: prices, on: ric}%s}
      outputs:
        view: {kafka: view}
      """;

  private final Bench bench;
  private final Path folder;
  private final DevelopmentBroker broker;
  private final KafkaClients clients;
  private final Consumer<byte[], byte[]> view;
  private @Nullable Process job;

  private interface Scenario {
    /** The first load, then the edit. */
    List<Trial> run(EditWorkloads desk) throws Exception;
  }

  private EditWorkloads(Bench bench) throws IOException {
    this.bench = bench;
    folder = Files.createTempDirectory(bench.folder(), "edit");
    broker = DevelopmentBroker.start(0, folder.resolve("broker"));
    clients = new KafkaClients(LiveSettings.of(Map.of("bootstrap.servers", broker.address()), ""));
    view = clients.consumer();
    try (TopicAdmin topics = clients.connect()) {
      topics.ensureCompacted("view");
      List<TopicPartition> partitions = topics.partitions("view");
      view.assign(partitions);
      view.seekToBeginning(partitions);
    }
  }

  /** 3M orders on 1,000 prices. The new filter drops one row in 100 and adds another. */
  public static List<Ratio> filter(Bench bench) throws Exception {
    return compare(
        bench,
        "A changed filter on a view of 3M rows, 512 MB heap",
        0.5,
        EditWorkloads::changeFilter);
  }

  /** 100,000 orders on a file of 1M prices, of which one changes while the job runs. */
  public static List<Ratio> file(Bench bench) throws Exception {
    return compare(
        bench, "One changed row in a file of 1M rows, 512 MB heap", 0, EditWorkloads::changeFile);
  }

  private static List<Ratio> compare(Bench bench, String work, double target, Scenario scenario)
      throws Exception {
    List<Trial> loads = new ArrayList<>();
    List<Trial> edits = new ArrayList<>();
    for (int run = 0; run < bench.repeats(); run++) {
      try (EditWorkloads desk = new EditWorkloads(bench)) {
        List<Trial> both = scenario.run(desk);
        loads.add(both.get(0));
        edits.add(both.get(1));
      }
    }
    return List.of(
        Ratio.ofUnlikeWork(
            work,
            "Its first load",
            "s",
            new Measurements(edits, ""),
            new Measurements(loads, ""),
            target));
  }

  private List<Trial> changeFilter() throws Exception {
    int orders = (int) bench.scaled(3_030_000);
    send("prices", PRICES, ric -> "{\"ric\":%d,\"bid\":1}".formatted(ric));
    send("orders", orders, id -> order(id, id % PRICES) + "}");
    String prices = "{kafka: prices, columns: {ric: INT, bid: INT}, key: ric}";
    IntFunction<String> row = id -> order(id, id % PRICES) + ",\"bid\":1}";
    start(prices, ", where: quantity <> 1");
    Trial load = await("first load", orders, id -> quantity(id) != 1, row);
    stop();
    start(prices, ", where: quantity <> 2");
    Trial edit =
        await(
            "changed filter",
            orders,
            id -> quantity(id) == 1 || quantity(id) == 2,
            id -> quantity(id) == 1 ? row.apply(id) : "");
    stop();
    return List.of(load, edit);
  }

  private List<Trial> changeFile() throws Exception {
    int orders = (int) bench.scaled(100_000);
    send("orders", orders, id -> order(id, id / 2) + "}");
    writePrices(1);
    start("{file: prices.csv, key: ric, refresh: 1s}", "");
    Trial load = await("first load", orders, id -> true, id -> order(id, id / 2) + ",\"bid\":1}");
    writePrices(2);
    Trial edit = await("changed row", orders, id -> id < 2, id -> order(id, 0) + ",\"bid\":2}");
    stop();
    return List.of(load, edit);
  }

  private void writePrices(int firstBid) throws IOException {
    Stream<String> rows =
        IntStream.range(0, (int) bench.scaled(1_000_000))
            .mapToObj(ric -> ric + "," + (ric == 0 ? firstBid : 1));
    Path partial =
        Files.write(folder.resolve("partial"), Stream.concat(Stream.of("ric,bid"), rows).toList());
    Files.move(partial, folder.resolve("prices.csv"), StandardCopyOption.ATOMIC_MOVE);
  }

  private static int quantity(int id) {
    return id % 101;
  }

  private static String order(int id, int ric) {
    return "{\"id\":" + id + ",\"ric\":" + ric + ",\"quantity\":" + quantity(id);
  }

  private void send(String topic, int count, IntFunction<String> value) {
    try (Producer<byte[], byte[]> producer = clients.producer()) {
      for (int key = 0; key < count; key++) {
        Future<RecordMetadata> unused =
            producer.send(
                new ProducerRecord<>(
                    topic,
                    Integer.toString(key).getBytes(UTF_8),
                    value.apply(key).getBytes(UTF_8)));
      }
    }
  }

  private void start(String prices, String where) throws IOException {
    Path pipeline =
        Files.writeString(
            folder.resolve("pipeline.yaml"), PIPELINE.formatted(broker.address(), prices, where));
    ProcessBuilder command = bench.tenon("run", pipeline, "-p", KafkaWorkloads.PARALLELISM);
    command.environment().put("TENON_JAVA_OPTS", "-Xmx512m");
    job =
        command
            .redirectErrorStream(true)
            .redirectOutput(bench.folder().resolve("last-run.log").toFile())
            .start();
  }

  /** Reads one record for each altered order, with its value or "" for a delete. */
  private Trial await(String name, int orders, IntPredicate altered, IntFunction<String> values) {
    long started = System.nanoTime();
    Process running = Objects.requireNonNull(job);
    BitSet owed = new BitSet();
    IntStream.range(0, orders).filter(altered).forEach(owed::set);
    while (!owed.isEmpty()) {
      if (!running.isAlive()) {
        throw new IllegalStateException("the job has ended; see last-run.log");
      }
      for (ConsumerRecord<byte[], byte[]> record : view.poll(Duration.ofMillis(20))) {
        String key = new String(record.key(), UTF_8);
        int id = Integer.parseInt(key.substring(key.indexOf(':') + 1, key.length() - 1));
        String value = record.value() == null ? "" : new String(record.value(), UTF_8);
        if (!owed.get(id) || !value.equals(values.apply(id))) {
          throw new IllegalStateException("the view got the wrong record " + key + " " + value);
        }
        owed.clear(id);
      }
    }
    Trial trial =
        new Trial((System.nanoTime() - started) / 1e9, Bench.peakBytes(running), Map.of());
    System.err.printf(
        Locale.ROOT, "%s: %.1f s, %d MiB%n", name, trial.seconds(), trial.peakBytes() >> 20);
    return trial;
  }

  /** A clean stop commits all that the job has sent, which must be no more than was read. */
  private void stop() throws InterruptedException {
    Process running = Objects.requireNonNull(job);
    running.destroy();
    if (running.waitFor() != 0 || !view.poll(Duration.ofSeconds(1)).isEmpty()) {
      throw new IllegalStateException("the job failed, or sent rows that had not changed");
    }
  }

  @Override
  public void close() throws IOException {
    if (job != null) {
      job.destroyForcibly().onExit().join();
    }
    view.close(CloseOptions.timeout(Duration.ZERO));
    broker.close();
    FileUtils.deleteDirectory(folder.toFile());
  }
}
