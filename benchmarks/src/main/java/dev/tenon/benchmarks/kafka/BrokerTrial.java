package dev.tenon.benchmarks.kafka;

import dev.tenon.benchmarks.harness.Bench;
import dev.tenon.benchmarks.harness.Trial;
import dev.tenon.jobs.broker.DevelopmentBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/** A new broker and a folder, in which contenders that never end run one at a time. */
final class BrokerTrial implements AutoCloseable {
  private final Bench bench;
  private final Path folder;
  private final DevelopmentBroker broker;
  private final Thread stop = new Thread(this::kill);
  private final long started = System.nanoTime();
  private volatile @Nullable Process process;

  BrokerTrial(Bench bench) throws IOException {
    this.bench = bench;
    folder = Files.createTempDirectory(bench.folder(), "kafka");
    broker = DevelopmentBroker.start(0, folder);
    Runtime.getRuntime().addShutdownHook(stop);
  }

  String broker() {
    return broker.address();
  }

  /** Takes the pipeline's text after its name and brokers. */
  Process startTenon(String pipeline) throws IOException {
    String head = "name: view\nkafka: {bootstrap.servers: \"%s\"}\n".formatted(broker());
    Path file = Files.writeString(folder.resolve("pipeline.yaml"), head + pipeline);
    return start(bench.tenon("run", file, "-p", KafkaWorkloads.PARALLELISM));
  }

  void startStreams(StreamsJoin.Mode mode) throws IOException {
    start(bench.java(StreamsJoin.class, broker(), path("state"), mode));
  }

  Path path(String name) {
    return folder.resolve(name);
  }

  Process start(ProcessBuilder contender) throws IOException {
    Process running =
        contender
            .redirectErrorStream(true)
            .redirectOutput(bench.folder().resolve("last-run.log").toFile())
            .start();
    process = running;
    return running;
  }

  /** Also prints the figures. */
  Trial result(String name, Map<String, String> figures) {
    Process running = process;
    Trial trial =
        new Trial(
            (System.nanoTime() - started) / 1e9,
            running == null ? 0 : Bench.peakBytes(running),
            figures);
    System.err.printf(
        Locale.ROOT,
        "%s: %.1f s, %d MiB %s%n",
        name,
        trial.seconds(),
        trial.peakBytes() >> 20,
        figures);
    return trial;
  }

  /** Ends the contender, after which another may start. */
  void kill() {
    Process running = process;
    if (running != null) {
      running.destroyForcibly().onExit().join();
    }
  }

  @Override
  public void close() throws IOException {
    kill();
    Runtime.getRuntime().removeShutdownHook(stop);
    broker.close();
    FileUtils.deleteDirectory(folder.toFile());
  }
}
