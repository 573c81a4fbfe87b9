package dev.tenon.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.cli.Main;
import dev.tenon.jobs.run.Terminal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;

/** A directory in which a test writes files and runs {@code tenon} commands, as a user would. */
public record Workdir(Path path, Map<String, String> environment) {
  public Workdir(Path path) {
    this(path, Map.of());
  }

  /** What a command printed, and its exit status. */
  public record Outcome(int status, String out, String err) {}

  public Workdir with(String file, String text) {
    try {
      Files.createDirectories(path.resolve(file).getParent());
      Files.writeString(path.resolve(file), text);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String read(String file) {
    try {
      return Files.readString(path.resolve(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs a command line. Words are split at spaces, apart from those in single quotes. */
  public Outcome run(String line, String standardInput) {
    SharedCluster.use();
    String[] words =
        Pattern.compile("'([^']*)'|\\S+")
            .matcher(line)
            .results()
            .map(word -> word.group(1) != null ? word.group(1) : word.group())
            .toArray(String[]::new);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    InputStream in = new ByteArrayInputStream(standardInput.getBytes(UTF_8));
    int status =
        Main.run(
            new Terminal(
                in, out, new PrintStream(err, true, UTF_8), path, environment, false, false),
            words);
    return new Outcome(status, out.toString(UTF_8), err.toString(UTF_8));
  }

  public Outcome run(String line) {
    return run(line, "");
  }

  /** The standard output of a command that must succeed. */
  public String output(String line) {
    Outcome outcome = run(line);
    assertThat(outcome.status()).as(outcome.err()).isZero();
    return outcome.out();
  }

  /** The message of a command that must be refused, with no output and no stack trace. */
  public String refusal(String line) {
    Outcome outcome = run(line);
    assertThat(outcome.status()).as(outcome.err()).isEqualTo(2);
    assertThat(outcome.out()).isEmpty();
    assertThat(outcome.err()).contains("error: ").doesNotContain("Exception");
    return outcome.err();
  }
}
