package dev.tenon.benchmarks.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.benchmarks.harness.Bench;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The process that runs the soak's pipeline, and what it keeps on the heap and on disk. */
final class SoakedJob implements AutoCloseable {
  private static final Pattern HEAP_TOTAL = Pattern.compile("Total\\s+\\d+\\s+(\\d+)");

  private final Bench bench;
  private final Path pipeline;
  private final Path state;
  private final Path temporary;
  private final Path log;
  private final Thread stop = new Thread(this::kill);
  private volatile @Nullable Process process;

  SoakedJob(Bench bench, Path folder, String definition) throws IOException {
    this.bench = bench;
    pipeline = Files.writeString(folder.resolve("pipeline.yaml"), "state: state\n" + definition);
    state = folder.resolve("state");
    temporary = Files.createDirectory(folder.resolve("tmp"));
    log = folder.resolve("job.log");
    Runtime.getRuntime().addShutdownHook(stop);
  }

  void start(int parallelism) throws IOException {
    ProcessBuilder command = bench.tenon("run", pipeline, "-p", parallelism);
    command
        .environment()
        .merge(
            "TENON_JAVA_OPTS", "-Djava.io.tmpdir=" + temporary, (given, own) -> given + " " + own);
    process =
        command
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
            .start();
  }

  void kill() {
    Process running = process;
    if (running != null) {
      running.destroyForcibly().onExit().join();
    }
  }

  void requireRunning() {
    if (!requireNonNull(process).isAlive()) {
      throw new IllegalStateException("the job has ended; see " + log);
    }
  }

  /**
   * How many checkpoints all runs have completed, since each goes on with the numbers of the last.
   */
  long checkpoints() {
    return children(state.toFile(), "run-.*")
        .flatMap(run -> children(run, "[0-9a-f]{32}"))
        .flatMap(job -> children(job, "chk-.*"))
        .filter(checkpoint -> new File(checkpoint, "_metadata").exists())
        .mapToLong(checkpoint -> Long.parseLong(checkpoint.getName().substring("chk-".length())))
        .max()
        .orElse(0);
  }

  /** What a full collection leaves. */
  long heapBytes() throws IOException {
    String pid = Long.toString(requireNonNull(process).pid());
    Process histogram =
        new ProcessBuilder(System.getProperty("java.home") + "/bin/jcmd", pid, "GC.class_histogram")
            .redirectErrorStream(true)
            .start();
    String text = new String(histogram.getInputStream().readAllBytes(), UTF_8);
    Matcher total = HEAP_TOTAL.matcher(text);
    if (!total.find()) {
      throw new IOException("cannot measure the job's heap: " + text);
    }
    return Long.parseLong(total.group(1));
  }

  long stateBytes() {
    return bytes(state.toFile());
  }

  long temporaryBytes() {
    return bytes(temporary.toFile());
  }

  long peakBytes() {
    return Bench.peakBytes(requireNonNull(process));
  }

  /** Folders count too. Files come and go meanwhile, which {@link Files#walk} would not survive. */
  private static long bytes(File file) {
    return file.length() + children(file, ".*").mapToLong(SoakedJob::bytes).sum();
  }

  private static Stream<File> children(File folder, String name) {
    Pattern wanted = Pattern.compile(name);
    return Stream.ofNullable(folder.listFiles())
        .flatMap(Arrays::stream)
        .filter(child -> wanted.matcher(child.getName()).matches());
  }

  @Override
  public void close() {
    kill();
    Runtime.getRuntime().removeShutdownHook(stop);
  }
}
