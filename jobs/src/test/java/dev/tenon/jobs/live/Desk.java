package dev.tenon.jobs.live;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tenon.jobs.SharedBroker;
import dev.tenon.jobs.SharedCluster;
import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.TopicScan;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.syntax.PipelineFile;
import dev.tenon.jobs.recovery.StartOptions;
import dev.tenon.jobs.run.RunOptions;
import dev.tenon.jobs.run.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * One pipeline with topics and a state directory of its own, and the means to feed and watch it.
 */
public final class Desk implements AutoCloseable {
  public static final String PRICES_AND_ORDERS =
      """
      tables:
        prices: {kafka: "${N}.prices", format: json, columns: {ric: STRING, bid: INT}, key: ric}
        orders: {kafka: "${N}.orders", format: json, columns: {id: INT, ric: STRING}, key: id}
        view: {join: {left: orders, right: prices, on: ric, how: left}}
      """;
  public static final String TRADES_AND_QUOTES =
      """
        trades: {kafka: "${N}.trades", format: json, columns: {ts: TIMESTAMP(3), ric: STRING, id: INT}, time: ts, lateness: 100ms}
        quotes: {kafka: "${N}.quotes", format: json, columns: {ts: TIMESTAMP(3), ric: STRING, bid: INT}, time: ts, lateness: 100ms}
        priced: {asof: {left: trades, right: quotes, on: ts, by: ric}}
      """;
  public static final String VIEW_OUT = "outputs:\n  view: {kafka: \"${N}.view\", format: json}\n";
  public static final String PRICED_OUT = "  priced: {kafka: \"${N}.priced\", format: json}\n";
  private static final ObjectMapper JSON = new ObjectMapper();

  public final String name;
  public final KafkaClients clients;
  public final TopicAdmin topics;
  public final MiniCluster cluster = SharedCluster.use();
  private final Path folder;
  private final Map<String, String> kafka;
  private final Producer<byte[], byte[]> producer;
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  private @Nullable LiveJob job;

  public Desk(Path folder) {
    this(folder, SharedBroker.properties());
  }

  public Desk(Path folder, Map<String, String> kafka) {
    this(folder, kafka, SharedBroker.uniqueName("desk"));
  }

  Desk(Path folder, Map<String, String> kafka, String name) {
    this.name = name;
    this.folder = folder;
    this.kafka = kafka;
    this.clients = new KafkaClients(LiveSettings.of(kafka, ""));
    this.topics = clients.connect();
    this.producer = clients.producer();
  }

  /** Writes the pipeline file, in which {@code ${N}} is the pipeline's name. */
  public Path define(String yaml) throws IOException {
    String head = "name: %s\nkafka: %s\n".formatted(name, JSON.writeValueAsString(kafka));
    String often = yaml.contains("checkpoint-every") ? "" : "checkpoint-every: 100ms\n";
    return Files.writeString(
        folder.resolve("pipeline.yaml"), head + often + yaml.replace("${N}", name));
  }

  public Pipeline pipeline() {
    return PipelineFile.read("pipeline.yaml", folder, Map.of());
  }

  public Terminal terminal() {
    return new Terminal(
        InputStream.nullInputStream(),
        err,
        new PrintStream(err, true, UTF_8),
        folder,
        Map.of(),
        false,
        false);
  }

  /** What has been printed so far. */
  public String said() {
    return err.toString(UTF_8);
  }

  public LiveJob start() throws Exception {
    return start(2, StartOptions.RESUME);
  }

  public LiveJob start(int parallelism, StartOptions start) throws Exception {
    job =
        LiveRun.start(
            pipeline(), new RunOptions(parallelism, Map.of(), null, null), start, terminal());
    return job;
  }

  /** Runs the pipeline in a process of its own, which writes to the file {@code log}. */
  public Process spawn(String... flags) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx768m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                System.getProperty("java.class.path"),
                "dev.tenon.jobs.cli.Main",
                "run",
                "pipeline.yaml"));
    command.addAll(List.of(flags));
    return new ProcessBuilder(command)
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("log").toFile())
        .start();
  }

  public void stop() throws IOException {
    requireNonNull(job).close();
    job = null;
  }

  /** Ends the job with no last checkpoint. */
  public void crash() throws IOException {
    LiveJob running = requireNonNull(job);
    running.cancel();
    running.result().handle((done, cancelled) -> true).join();
    stop();
  }

  /** Returns once a checkpoint that began after this call is complete. */
  public void checkpoint() {
    await(() -> cluster.triggerCheckpoint(requireNonNull(job).client().getJobID()).get());
  }

  public String topic(String suffix) {
    return name + "." + suffix;
  }

  public void create(int partitions, String... suffixes) {
    List<NewTopic> wanted =
        Arrays.stream(suffixes)
            .map(suffix -> new NewTopic(topic(suffix), partitions, (short) 1))
            .toList();
    topics.await("create topics", topics.admin().createTopics(wanted).all());
    wanted.forEach(topic -> topics.awaitLeaders(topic.name()));
  }

  /** Each line is {@code key|value}, with ' for "; an empty value deletes. */
  public void send(String suffix, String... lines) {
    send(Arrays.stream(lines).map(line -> record(suffix, null, null, line)).toList());
  }

  public void send(List<ProducerRecord<byte[], byte[]>> records) {
    List<java.util.concurrent.Future<RecordMetadata>> sent =
        records.stream().map(producer::send).toList();
    producer.flush();
    sent.forEach(receipt -> topics.await("send", receipt));
  }

  public ProducerRecord<byte[], byte[]> record(
      String suffix, @Nullable Integer partition, @Nullable Long stamp, String line) {
    String[] parts = line.replace('\'', '"').split("\\|", 2);
    return new ProducerRecord<>(
        topic(suffix),
        partition,
        stamp,
        parts[0].getBytes(UTF_8),
        parts[1].isEmpty() ? null : parts[1].getBytes(UTF_8));
  }

  /** The committed records of a topic, as {@link #send} takes them. */
  public List<String> records(String suffix) {
    List<String> lines = new ArrayList<>();
    if (topics.exists(topic(suffix))) {
      try (TopicScan scan = new TopicScan(clients)) {
        List<TopicPartition> partitions = topics.partitions(topic(suffix));
        Map<TopicPartition, Long> firsts = topics.earliest(partitions);
        topics
            .committedEnds(partitions)
            .forEach(
                (partition, end) ->
                    scan.read(
                        partition,
                        firsts.get(partition),
                        end,
                        record -> lines.add(text(record.key()) + "|" + text(record.value()))));
      }
    }
    return lines;
  }

  /** The values of a log. */
  public List<String> values(String suffix) {
    return records(suffix).stream().map(line -> line.substring(line.indexOf('|') + 1)).toList();
  }

  /** The values that a changing table's topic ends on. */
  public List<String> rows(String suffix) {
    Map<String, String> rows = new HashMap<>();
    records(suffix).stream()
        .map(line -> line.split("\\|", 2))
        .forEach(parts -> rows.put(parts[0], parts[1]));
    return rows.values().stream().filter(value -> !value.isEmpty()).toList();
  }

  public void awaitRows(String suffix, String... rows) {
    await(() -> assertThat(rows(suffix)).containsExactlyInAnyOrder(rows));
  }

  public void awaitValues(String suffix, String... values) {
    await(() -> assertThat(values(suffix)).containsExactlyInAnyOrder(values));
  }

  /** The contents of the state directory. After a stop, Flink may still be deleting from it. */
  public List<String> storedFiles() {
    return Awaitility.await().ignoreExceptions().until(this::readState, files -> !files.isEmpty());
  }

  private List<String> readState() throws IOException {
    List<String> contents = new ArrayList<>();
    try (Stream<Path> files = Files.walk(folder.resolve(".tenon"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        contents.add(Files.readString(file, ISO_8859_1));
      }
    }
    return contents;
  }

  /** Waits until an assertion holds, and fails at once if the job does. */
  public void await(ThrowingRunnable assertion) {
    Awaitility.await()
        .atMost(Duration.ofSeconds(90))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(100))
        .dontCatchUncaughtExceptions()
        .ignoreExceptions()
        .failFast(
            () ->
                assertThat(
                        job == null
                            ? null
                            : job.result().handle((done, failure) -> failure).getNow(null))
                    .isNull())
        .untilAsserted(assertion);
  }

  private static String text(byte @Nullable [] bytes) {
    return bytes == null ? "" : new String(bytes, UTF_8).replace('"', '\'');
  }

  @Override
  public void close() throws IOException {
    try (topics;
        producer) {
      if (job != null) {
        crash();
      }
    }
  }
}
