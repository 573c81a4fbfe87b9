package dev.tenon.benchmarks.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.benchmarks.harness.Bench;
import dev.tenon.benchmarks.harness.Measurements;
import dev.tenon.benchmarks.harness.Ratio;
import dev.tenon.benchmarks.harness.Trial;
import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.TopicScan;
import dev.tenon.jobs.pipeline.LiveSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** What 50 tables and 30 views cost, under the defaults, once their one row each has gone out. */
public final class RestWorkload {
  private static final int TABLES = 50;
  private static final int VIEWS = 30;
  private static final double TARGET_CORES = 0.3;
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  /** The compilers are busy for this long after the rows are out. */
  private static final Duration SETTLING = Duration.ofSeconds(40);

  private static final Duration MEASURED = Duration.ofSeconds(15);

  private RestWorkload() {}

  public static List<Ratio> run(Bench bench) throws Exception {
    List<Trial> trials = new ArrayList<>();
    for (int run = 0; run < bench.repeats(); run++) {
      trials.add(trial(bench));
    }
    Measurements series = new Measurements(trials, "");
    return List.of(
        Ratio.againstLimit(
            "At rest, 50 tables and 30 views, on %.0f threads".formatted(series.median("threads")),
            "cores",
            series.median("cores"),
            TARGET_CORES,
            series));
  }

  private static Trial trial(Bench bench) throws Exception {
    try (BrokerTrial trial = new BrokerTrial(bench)) {
      KafkaClients clients =
          new KafkaClients(LiveSettings.of(Map.of("bootstrap.servers", trial.broker()), ""));
      try (Producer<byte[], byte[]> producer = clients.producer()) {
        for (int table = 0; table < TABLES; table++) {
          byte[] row = "{\"id\":1,\"c%1$d\":%1$d}".formatted(table).getBytes(UTF_8);
          producer.send(new ProducerRecord<>("t" + table, "1".getBytes(UTF_8), row)).get();
        }
      }
      Process job = trial.startTenon(pipeline());
      awaitRows(clients);
      Thread.sleep(SETTLING.toMillis());
      Duration before = job.info().totalCpuDuration().orElseThrow();
      Thread.sleep(MEASURED.toMillis());
      Duration used = job.info().totalCpuDuration().orElseThrow().minus(before);
      try (Stream<Path> threads = Files.list(Path.of("/proc/" + job.pid() + "/task"))) {
        return trial.result(
            "Tenon",
            Map.of(
                "cores", Double.toString(used.toMillis() / (double) MEASURED.toMillis()),
                "threads", Long.toString(threads.count())));
      }
    }
  }

  private static int right(int view) {
    return VIEWS + view % (TABLES - VIEWS);
  }

  private static String pipeline() {
    StringBuilder tables = new StringBuilder("tables:\n");
    StringBuilder outputs = new StringBuilder("outputs:\n");
    for (int table = 0; table < TABLES; table++) {
      tables.append(
          "  t%1$d: {kafka: t%1$d, columns: {id: INT, c%1$d: INT}, key: id}\n".formatted(table));
    }
    for (int view = 0; view < VIEWS; view++) {
      tables.append(
          "  v%1$d: {join: {left: t%1$d, right: t%2$d, on: id}}\n".formatted(view, right(view)));
      outputs.append("  v%1$d: {kafka: v%1$d}\n".formatted(view));
    }
    return tables.append(outputs).toString();
  }

  private static void awaitRows(KafkaClients clients) throws InterruptedException {
    Instant deadline = Instant.now().plus(PATIENCE);
    try (TopicAdmin topics = clients.connect();
        TopicScan scan = new TopicScan(clients)) {
      for (int view = 0; view < VIEWS; view++) {
        TopicPartition output = new TopicPartition("v" + view, 0);
        List<String> rows = new ArrayList<>();
        while (rows.isEmpty() && Instant.now().isBefore(deadline)) {
          Thread.sleep(100);
          if (topics.exists(output.topic())) {
            long end = topics.committedEnds(List.of(output)).getOrDefault(output, 0L);
            scan.read(output, 0, end, record -> rows.add(new String(record.value(), UTF_8)));
          }
        }
        if (!rows.equals(
            List.of("{\"id\":1,\"c%1$d\":%1$d,\"c%2$d\":%2$d}".formatted(view, right(view))))) {
          throw new IllegalStateException("topic " + output.topic() + " holds " + rows);
        }
      }
    }
  }
}
