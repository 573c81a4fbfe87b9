package dev.tenon.jobs.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tenon.jobs.run.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.TaskManagerOptions;
import org.junit.jupiter.api.Test;

class FailuresTest {
  @Test
  void aFlinkOptionThatTurnsOutToBeUnreadableIsTheUsersFault() {
    Configuration options =
        Configuration.fromMap(Map.of("taskmanager.memory.managed.size", "much"));
    Throwable failure = catchThrowable(() -> options.get(TaskManagerOptions.MANAGED_MEMORY_SIZE));
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Terminal terminal =
        new Terminal(
            InputStream.nullInputStream(),
            err,
            new PrintStream(err, true, UTF_8),
            Path.of("/"),
            Map.of(),
            false,
            false);
    assertThat(Failures.report(new IllegalStateException(failure), terminal, false)).isEqualTo(2);
    assertThat(err.toString(UTF_8)).contains("taskmanager.memory.managed.size", "much");
  }
}
