package dev.tenon.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;

/** Runs commands in a directory, as separate processes. */
record Shell(Path directory) {
  /** What a command printed, and its exit status. */
  record Outcome(int status, String out, String err) {}

  Outcome run(Object... words) throws IOException, InterruptedException {
    Path out = Files.createTempFile(directory, "out", ".log");
    Path err = Files.createTempFile(directory, "err", ".log");
    ProcessBuilder command =
        new ProcessBuilder(Arrays.stream(words).map(String::valueOf).toList())
            .directory(directory.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    command.environment().put("XDG_CACHE_HOME", directory.resolve("cache").toString());
    // These processes are short-lived, and share two cores.
    command.environment().put("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1");
    Process process = command.start();
    try {
      assertThat(process.waitFor(4, TimeUnit.MINUTES)).as("%s ends", command.command()).isTrue();
    } finally {
      process.destroyForcibly();
    }
    return new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
  }

  /** The standard output of a command that must succeed. */
  String output(Object... words) throws IOException, InterruptedException {
    Outcome outcome = run(words);
    assertThat(outcome.status()).as("%s%s", outcome.out(), outcome.err()).isZero();
    return outcome.out();
  }
}
