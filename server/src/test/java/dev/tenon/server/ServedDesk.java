package dev.tenon.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.broker.DevelopmentBroker;
import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.TopicScan;
import dev.tenon.jobs.live.LiveJob;
import dev.tenon.jobs.live.LiveRun;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.syntax.PipelineFile;
import dev.tenon.jobs.recovery.StartOptions;
import dev.tenon.jobs.run.RunOptions;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.jobs.serve.ViewServer;
import dev.tenon.jobs.status.PipelineStatus;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/** A pipeline of its own on this module's one broker, with a job and a server when asked for. */
final class ServedDesk implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(60);

  private static final AtomicInteger NAMES = new AtomicInteger();
  private static final String BROKER = startBroker();

  final Pipeline pipeline;
  final KafkaClients clients;
  private final String name = "desk" + NAMES.incrementAndGet();
  private final Terminal terminal;
  private final Producer<byte[], byte[]> producer;
  private LiveJob job;

  /** In the YAML, {@code ${D}} is a prefix for topics that no other desk has. */
  ServedDesk(Path directory, String yaml) throws IOException {
    Files.writeString(
        directory.resolve("p.yaml"),
        "name: %s\nkafka: {bootstrap.servers: \"%s\"}\ncheckpoint-every: 200ms\n%s"
            .formatted(name, BROKER, yaml));
    pipeline = PipelineFile.read("p.yaml", directory, Map.of("D", topic("")));
    terminal =
        new Terminal(
            InputStream.nullInputStream(),
            OutputStream.nullOutputStream(),
            new PrintStream(OutputStream.nullOutputStream()),
            directory,
            Map.of(),
            false,
            false);
    clients = new KafkaClients(pipeline.live());
    producer = clients.producer();
  }

  String topic(String stem) {
    return name + "-" + stem;
  }

  void create(String... stems) {
    try (TopicAdmin topics = clients.connect()) {
      Stream.of(stems).map(this::topic).forEach(topics::ensureLog);
    }
  }

  /** Single quotes in the value stand for double ones; no value is a delete. */
  void send(String stem, Object key, String value) {
    Future<RecordMetadata> unused =
        producer.send(
            new ProducerRecord<>(
                topic(stem),
                key.toString().getBytes(UTF_8),
                value == null ? null : value.replace('\'', '"').getBytes(UTF_8)));
  }

  /** Writes a report as a running job would. */
  void report(PipelineStatus.Table table) throws IOException {
    long now = System.currentTimeMillis();
    byte[] json =
        Application.JSON.writeValueAsBytes(
            new PipelineStatus(now, now, false, null, List.of(table)));
    Future<RecordMetadata> unused =
        producer.send(new ProducerRecord<>(name + ".status", 0, new byte[1], json));
  }

  void flush() {
    producer.flush();
  }

  void startJob() throws Exception {
    flush();
    job =
        LiveRun.start(
            pipeline, new RunOptions(1, Map.of(), null, null), StartOptions.RESUME, terminal);
  }

  void stopJob() throws IOException {
    if (job != null) {
      job.close();
      job = null;
    }
  }

  ViewServer serve(ViewServer.Options options) {
    return ViewServer.provider().orElseThrow().start(pipeline, options, terminal);
  }

  ViewServer serveWithin(long tableBytes) {
    return new JettyViewServer(pipeline, ViewServer.Options.ON_A_FREE_PORT, terminal, tableBytes);
  }

  /** The commands that sessions have sent so far, each after its session's id and a space. */
  List<String> sessionCommands() {
    List<String> commands = new ArrayList<>();
    try (TopicAdmin topics = clients.connect()) {
      TopicScan.<RuntimeException>since(
          clients,
          topics,
          pipeline.sessionCommandsTopic(),
          Map.of(),
          record ->
              commands.add(
                  new String(record.key(), UTF_8) + " " + new String(record.value(), UTF_8)));
    }
    return commands;
  }

  /** The id of the session that sent a word. */
  String sessionOf(String word) {
    return sessionCommands().stream()
        .filter(command -> command.contains(word))
        .map(command -> command.substring(0, command.indexOf(' ')))
        .findFirst()
        .orElseThrow();
  }

  @Override
  public void close() throws IOException {
    producer.close();
    stopJob();
  }

  private static String startBroker() {
    try {
      Path directory = Files.createTempDirectory("tenon-broker");
      DevelopmentBroker broker = DevelopmentBroker.start(0, directory);
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(
                  () -> {
                    IOUtils.closeQuietly(broker);
                    FileUtils.deleteDirectoryQuietly(directory.toFile());
                  }));
      return broker.address();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
