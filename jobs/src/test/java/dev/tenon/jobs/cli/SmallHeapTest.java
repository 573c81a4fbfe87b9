package dev.tenon.jobs.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.Workdir;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Inputs at the limits of a row's size and width, in a process with a heap of 512 MB. */
class SmallHeapTest {
  @TempDir Path folder;

  @Test
  void twelveRowsOfFifteenMebibytesAreJoined() throws Exception {
    String large = "x".repeat(15 << 20);
    try (Writer left = Files.newBufferedWriter(folder.resolve("l.csv"));
        Writer right = Files.newBufferedWriter(folder.resolve("r.csv"));
        Writer expected = Files.newBufferedWriter(folder.resolve("expected.csv"))) {
      left.write("id,a\n");
      right.write("id,b\n");
      expected.write("id,a,b\n");
      for (int id = 0; id < 12; id++) {
        left.write(id + "," + large + "\n");
        right.write((11 - id) + ",r" + (11 - id) + "\n");
        expected.write(id + "," + large + ",r" + id + "\n");
      }
    }

    run("join l.csv r.csv --on id -o out.csv");

    assertThat(Files.mismatch(folder.resolve("out.csv"), folder.resolve("expected.csv")))
        .isEqualTo(-1);
  }

  @Test
  void aParquetFileOfTenThousandColumnsIsJoined() throws Exception {
    String header =
        IntStream.range(0, 10_000).mapToObj(i -> "c" + i).collect(Collectors.joining(","));
    IntFunction<String> row =
        id ->
            IntStream.range(id, id + 10_000)
                .mapToObj(Integer::toString)
                .collect(Collectors.joining(","));
    Workdir here =
        new Workdir(folder)
            .with("wide.csv", header + "\n" + row.apply(1) + "\n" + row.apply(2) + "\n")
            .with("r.csv", "c0,note\n2,found\n");
    here.output("concat wide.csv -o wide.parquet");

    run("join wide.parquet r.csv --on c0 -o out.csv");

    assertThat(here.read("out.csv")).isEqualTo(header + ",note\n" + row.apply(2) + ",found\n");
  }

  private void run(String line) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:+UseParallelGC",
                "-XX:NewRatio=31",
                "-XX:NewSize=64m",
                "-XX:TieredStopAtLevel=1",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
    command.addAll(List.of(line.split(" ")));
    Path log = folder.resolve("log");
    Process process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(process.waitFor(3, TimeUnit.MINUTES)).as("it ends").isTrue();
      assertThat(process.exitValue()).as(Files.readString(log)).isZero();
    } finally {
      process.destroyForcibly();
    }
  }
}
