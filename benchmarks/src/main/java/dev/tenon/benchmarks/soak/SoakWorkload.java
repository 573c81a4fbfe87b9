package dev.tenon.benchmarks.soak;

import dev.tenon.benchmarks.harness.Bench;
import dev.tenon.benchmarks.harness.Ratio;
import dev.tenon.jobs.broker.DevelopmentBroker;
import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.schemas.Choices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;

/**
 * 10,000 checkpoints of a job that is fed by {@link Churn}. The first 9,000 are of one process, so
 * that its heap has time to grow. During the rest it is killed 100 times, and comes back at another
 * parallelism each time. Outputs are compared with the model ten times in each part. A run that
 * fails leaves its folder behind.
 */
public final class SoakWorkload {
  static final String NAME = "soak";

  private static final int CHECKPOINTS = 10_000;
  private static final int KILLS = 100;
  private static final int SAMPLES = 10;
  private static final int MOST_SUBTASKS = 3;
  private static final Duration STEP = Duration.ofMillis(20);

  /** Counted in steps, twenty minutes of them, so that the whole soak may be suspended. */
  private static final int PATIENCE = 60_000;

  /** A figure is flat if it grows by at most a quarter. */
  private static final double FLAT = 0.8;

  private record Sample(double heapMib, double stateKib, double temporaryMib, double ids) {}

  private final Bench bench;
  private final TopicAdmin topics;
  private final SoakedJob job;
  private final Churn churn;
  private final Random random = new Random(13);

  private long peakBytes;

  private SoakWorkload(Bench bench, TopicAdmin topics, SoakedJob job, Churn churn) {
    this.bench = bench;
    this.topics = topics;
    this.job = job;
    this.churn = churn;
  }

  public static List<Ratio> run(Bench bench, LiveSettings.Delivery delivery) throws Exception {
    Path folder = Files.createTempDirectory(bench.folder(), NAME);
    List<Ratio> ratios;
    try (DevelopmentBroker broker = DevelopmentBroker.start(0, folder)) {
      Map<String, String> kafka =
          Map.of("bootstrap.servers", broker.address(), "delivery.timeout.ms", "3600000");
      KafkaClients clients = new KafkaClients(LiveSettings.of(kafka, ""));
      String settings =
          "name: %s\nkafka: {bootstrap.servers: \"%s\"}\ndelivery: %s\ncheckpoint-every: 10ms\n"
              .formatted(NAME, broker.address(), Choices.spell(delivery));
      try (TopicAdmin topics = clients.connect();
          Churn churn =
              new Churn(clients, topics, delivery == LiveSettings.Delivery.AT_LEAST_ONCE);
          SoakedJob job = new SoakedJob(bench, folder, settings + Churn.PIPELINE)) {
        ratios =
            new SoakWorkload(bench, topics, job, churn).soak("Soak, " + Choices.spell(delivery));
      }
    }
    FileUtils.deleteDirectory(folder.toFile());
    return ratios;
  }

  private List<Ratio> soak(String title) throws IOException {
    long kills = Math.max(SAMPLES, bench.scaled(KILLS));
    long checkpoints = bench.scaled(CHECKPOINTS);
    long unbroken = checkpoints * 9 / 10;
    job.start(1);
    List<Sample> steady = new ArrayList<>();
    while (steady.size() < SAMPLES) {
      feedUntil(unbroken * (steady.size() + 1) / SAMPLES);
      steady.add(sample("no kill"));
    }
    List<Sample> killed = new ArrayList<>();
    for (long kill = 1; kill <= kills; kill++) {
      job.kill();
      job.start(1 + (int) (kill % MOST_SUBTASKS));
      boolean samples = kill * SAMPLES / kills > killed.size();
      if (kill % 7 == 3 && !samples) {
        // The next kill comes while the job plans, restores or takes over its outputs.
        long due = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(1000 + random.nextInt(6000));
        feedUntil(() -> System.nanoTime() > due);
      } else {
        feedUntil(
            Math.max(job.checkpoints() + 3, unbroken + (checkpoints - unbroken) * kill / kills));
      }
      if (samples) {
        killed.add(sample("kill " + kill));
      }
    }
    String during = "%s, %d kills: ".formatted(title, kills);
    String after = "%s, %,d checkpoints in one process: ".formatted(title, unbroken);
    // At least once there are no transactional ids.
    return Stream.of(
            growth(during + "state directory", "KiB", killed, Sample::stateKib),
            growth(during + "temporary files", "MiB", killed, Sample::temporaryMib),
            growth(during + "transactional ids", "ids", killed, Sample::ids),
            growth(after + "state directory", "KiB", steady, Sample::stateKib),
            growth(after + "transactional ids", "ids", steady, Sample::ids),
            growth(after + "heap", "MiB", steady, Sample::heapMib))
        .filter(ratio -> ratio.ours() > 0)
        .toList();
  }

  private void feedUntil(long checkpoint) {
    feedUntil(() -> job.checkpoints() >= checkpoint);
  }

  private void feedUntil(BooleanSupplier done) {
    long last = -1;
    for (int waited = 0; !done.getAsBoolean(); waited++) {
      job.requireRunning();
      long checkpoint = job.checkpoints();
      if (checkpoint != last) {
        last = checkpoint;
        waited = 0;
      }
      if (waited > PATIENCE) {
        throw new IllegalStateException("the job is stuck at checkpoint " + checkpoint);
      }
      // Every checkpoint has work, and a slow machine does not get much more.
      if (waited % 10 == 0) {
        churn.step();
        churn.read(Duration.ZERO);
      }
      LockSupport.parkNanos(STEP.toNanos());
    }
  }

  /** Waits until the outputs are exact, and then measures. */
  private Sample sample(String when) throws IOException {
    for (int waited = 0; churn.difference().isPresent(); waited++) {
      job.requireRunning();
      if (waited > PATIENCE) {
        throw new IllegalStateException(churn.difference().orElseThrow());
      }
      churn.read(STEP);
    }
    Sample sample =
        new Sample(
            job.heapBytes() / 1024.0 / 1024,
            job.stateBytes() >> 10,
            job.temporaryBytes() >> 20,
            topics.await("list transactions", topics.admin().listTransactions().all()).size());
    peakBytes = Math.max(peakBytes, job.peakBytes());
    System.err.printf(
        Locale.ROOT,
        "%s, checkpoint %d: exact after %s; %s%n",
        when,
        job.checkpoints(),
        churn.summary(),
        sample);
    return sample;
  }

  /** The greatest of the later half of the samples, against that of the earlier half. */
  private Ratio growth(
      String work, String unit, List<Sample> samples, ToDoubleFunction<Sample> figure) {
    double[] figures = samples.stream().mapToDouble(figure).toArray();
    double early = Arrays.stream(figures, 0, SAMPLES / 2).max().orElseThrow();
    double late = Arrays.stream(figures, SAMPLES / 2, SAMPLES).max().orElseThrow();
    return new Ratio(work, "Its first half", unit, late, early, peakBytes, 0, FLAT, 1);
  }
}
