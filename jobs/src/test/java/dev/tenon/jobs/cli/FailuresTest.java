package dev.tenon.jobs.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tenon.jobs.run.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.TaskManagerOptions;
import org.junit.jupiter.api.Test;

class FailuresTest {
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  private final Terminal terminal =
      new Terminal(
          InputStream.nullInputStream(),
          err,
          new PrintStream(err, true, UTF_8),
          Path.of("/"),
          Map.of(),
          false,
          false);

  @Test
  void aFlinkOptionThatTurnsOutToBeUnreadableIsTheUsersFault() {
    Configuration options =
        Configuration.fromMap(Map.of("taskmanager.memory.managed.size", "much"));
    Throwable failure = catchThrowable(() -> options.get(TaskManagerOptions.MANAGED_MEMORY_SIZE));
    assertThat(Failures.report(new IllegalStateException(failure), terminal, false)).isEqualTo(2);
    assertThat(err.toString(UTF_8)).contains("taskmanager.memory.managed.size", "much");
  }

  @Test
  void aWriteThatFailsInsideFlinkSaysWhereSuchFilesAre() {
    IOException failure = new IOException("File too large");
    failure.setStackTrace(
        new StackTraceElement[] {
          new StackTraceElement("sun.nio.ch.FileDispatcherImpl", "write0", null, 0),
          new StackTraceElement(
              "org.apache.flink.runtime.io.disk.iomanager.SegmentWriteRequest", "write", null, 0)
        });
    assertThat(Failures.report(new IllegalStateException(failure), terminal, false)).isEqualTo(1);
    assertThat(err.toString(UTF_8)).contains("File too large", "io.tmp.dirs");
  }
}
