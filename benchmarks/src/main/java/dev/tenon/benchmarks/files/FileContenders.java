package dev.tenon.benchmarks.files;

import static java.util.Objects.requireNonNull;

import dev.tenon.benchmarks.harness.Bench;
import dev.tenon.benchmarks.harness.Series;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs a contender that writes a file, and takes the digest of that file as its result. */
record FileContenders(Bench bench, String format, Order order) {
  /** Whether contenders must write the left input's order. */
  enum Order {
    ANY,
    FIXED
  }

  /** Several workloads compare with the same command, which is measured once. */
  private static final Map<List<Object>, Series> MEASURED = new HashMap<>();

  private static final String UNORDERED = "SET preserve_insertion_order = false";

  FileContenders(Bench bench, String format) {
    this(bench, format, Order.ANY);
  }

  Path output() {
    return bench.folder().resolve("output." + format);
  }

  ProcessBuilder tenon(Object... arguments) {
    ProcessBuilder command = bench.tenon(arguments);
    command.command().addAll(List.of("-o", output().toString()));
    return command;
  }

  ProcessBuilder duckDb(String query) {
    return bench.java(
        DuckDb.class,
        order == Order.FIXED ? "SELECT 1" : UNORDERED,
        "COPY (" + query + ") TO " + DuckDb.literal(output()));
  }

  Series measure(String name, ProcessBuilder contender) throws Exception {
    List<Object> command =
        List.of(List.copyOf(contender.command()), Map.copyOf(contender.environment()));
    if (!MEASURED.containsKey(command)) {
      Series runs = bench.measure(name, contender);
      MEASURED.put(
          command,
          runs.withResult(
              order == Order.FIXED ? DuckDb.orderedDigest(output()) : DuckDb.digest(output())));
      Files.delete(output());
    }
    return requireNonNull(MEASURED.get(command));
  }
}
