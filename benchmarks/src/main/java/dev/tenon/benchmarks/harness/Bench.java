package dev.tenon.benchmarks.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Starts contenders, one at a time.
 *
 * @param folder holds generated data and outputs
 * @param launcher the {@code tenon} command
 */
public record Bench(Path folder, Path launcher, double scale, int repeats) {
  /** The launcher's collector and heap size, so that every JVM gets the same. */
  private static final List<String> JAVA_OPTIONS =
      List.of(
          "-XX:+UseParallelGC",
          "-XX:MaxRAMPercentage=40",
          "-XX:GCTimeRatio=19",
          "-XX:+UseTransparentHugePages",
          "--add-opens=java.base/java.util=ALL-UNNAMED",
          "--add-opens=java.base/java.lang=ALL-UNNAMED",
          "-Dorg.slf4j.simpleLogger.defaultLogLevel=off");

  public long scaled(long count) {
    return Math.max(1, Math.round(count * scale));
  }

  public Bench rescaled(double factor) {
    return new Bench(folder, launcher, scale * factor, repeats);
  }

  /** The command that a user would type. */
  public ProcessBuilder tenon(Object... arguments) {
    return command(List.of(launcher.toString()), arguments);
  }

  /** A class of this module as a process. TENON_JAVA_OPTS applies, as it does to the launcher. */
  public ProcessBuilder java(Class<?> main, Object... arguments) {
    List<String> words = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
    words.addAll(JAVA_OPTIONS);
    Pattern.compile("\\s+")
        .splitAsStream(System.getenv().getOrDefault("TENON_JAVA_OPTS", ""))
        .filter(option -> !option.isEmpty())
        .forEach(words::add);
    words.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    return command(words, arguments);
  }

  private ProcessBuilder command(List<String> start, Object... arguments) {
    List<String> words = new ArrayList<>(start);
    Arrays.stream(arguments).map(String::valueOf).forEach(words::add);
    return new ProcessBuilder(words).directory(folder.toFile());
  }

  /** Runs a contender several times. All runs must report the same result, if they report one. */
  public Measurements measure(String name, ProcessBuilder contender)
      throws IOException, InterruptedException {
    List<Trial> trials = new ArrayList<>();
    for (int run = 1; run <= repeats; run++) {
      Trial trial = once(contender);
      System.err.printf(
          Locale.ROOT,
          "%s, run %d: %.1f s, %d MiB %s%n",
          name,
          run,
          trial.seconds(),
          trial.peakBytes() >> 20,
          trial.reported());
      trials.add(trial);
    }
    List<String> results =
        trials.stream()
            .map(trial -> trial.reported().getOrDefault(Trial.RESULT, ""))
            .distinct()
            .toList();
    if (results.size() > 1) {
      throw new IllegalStateException(name + " gave different results: " + results);
    }
    return new Measurements(trials, results.get(0));
  }

  /** Starts a contender once. It does the runs itself, and reports their figures between spaces. */
  public Measurements measureInOneProcess(String name, ProcessBuilder contender, String key)
      throws IOException, InterruptedException {
    Measurements whole = new Bench(folder, launcher, scale, 1).measure(name, contender);
    Trial process = whole.trials().get(0);
    return new Measurements(
        Pattern.compile(" ")
            .splitAsStream(process.text(key))
            .map(figure -> new Trial(process.seconds(), process.peakBytes(), Map.of(key, figure)))
            .toList(),
        whole.result());
  }

  public Trial once(ProcessBuilder contender) throws IOException, InterruptedException {
    Path log = folder.resolve("last-run.log");
    long started = System.nanoTime();
    Process process = contender.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    Thread stop = new Thread(process::destroyForcibly);
    Runtime.getRuntime().addShutdownHook(stop);
    long peak = 0;
    while (!process.waitFor(20, TimeUnit.MILLISECONDS)) {
      peak = Math.max(peak, peakBytes(process));
    }
    double seconds = (System.nanoTime() - started) / 1e9;
    Runtime.getRuntime().removeShutdownHook(stop);
    if (process.exitValue() != 0) {
      throw new IllegalStateException(
          "a contender ended with " + process.exitValue() + ":\n" + Files.readString(log));
    }
    Map<String, String> reported = new TreeMap<>();
    for (String line : Files.readAllLines(log)) {
      if (line.startsWith(Trial.MARK)) {
        reported.put(
            line.substring(Trial.MARK.length(), line.indexOf('=')),
            line.substring(line.indexOf('=') + 1));
      }
    }
    return new Trial(seconds, peak, reported);
  }

  /** The largest resident set that a running process has had. */
  public static long peakBytes(Process process) {
    try {
      Matcher peak =
          Pattern.compile("VmHWM:\\s*(\\d+)")
              .matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")));
      return peak.find() ? Long.parseLong(peak.group(1)) << 10 : 0;
    } catch (IOException endedOrNotLinux) {
      return 0;
    }
  }
}
