package dev.tenon.benchmarks.files;

import static java.util.Objects.requireNonNull;

import dev.tenon.benchmarks.harness.Bench;
import dev.tenon.benchmarks.harness.Measurements;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs a contender that writes a file, and takes the digest of that file as its result. */
record FileContenders(Bench bench, String format) {

  /** Several workloads compare with the same command, which is measured once. */
  private static final Map<List<Object>, Measurements> MEASURED = new HashMap<>();

  private static final String UNORDERED = "SET preserve_insertion_order = false";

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
        DuckDb.class, UNORDERED, "COPY (" + query + ") TO " + DuckDb.literal(output()));
  }

  Measurements measure(String name, ProcessBuilder contender) throws Exception {
    return measure(name, contender, null);
  }

  /** Also checks that the output has a row for each of a left input's, in that order. */
  Measurements measure(String name, ProcessBuilder contender, @Nullable Path left)
      throws Exception {
    List<Object> command =
        List.of(List.copyOf(contender.command()), Map.copyOf(contender.environment()));
    if (!MEASURED.containsKey(command)) {
      Measurements runs = bench.measure(name, contender);
      if (left != null && !DuckDb.startAlike(left, output())) {
        throw new IllegalStateException(name + " lost the order of " + left.getFileName());
      }
      MEASURED.put(command, runs.withResult(DuckDb.digest(output())));
      Files.delete(output());
    }
    return requireNonNull(MEASURED.get(command));
  }
}
