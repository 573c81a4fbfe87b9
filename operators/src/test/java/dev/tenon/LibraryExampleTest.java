package dev.tenon;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LibraryExampleTest {
  @Test
  void theExampleProjectCompilesAndPrintsEachMinutesValue(@TempDir Path folder) throws Exception {
    Path output = folder.resolve("output");
    Path errors = folder.resolve("errors");
    Process example =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/java",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                compiled(folder) + File.pathSeparator + System.getProperty("java.class.path"),
                "example.PricedTrades")
            .redirectOutput(output.toFile())
            .redirectError(errors.toFile())
            .start();
    try {
      assertThat(example.waitFor(3, TimeUnit.MINUTES)).isTrue();
    } finally {
      example.destroyForcibly();
    }
    assertThat(example.exitValue()).as(Files.readString(errors)).isZero();
    assertThat(Files.readAllLines(output))
        .containsExactly(
            "+I[VOD.L, 2024-01-02T09:00:05Z, 21100.0]", "+I[VOD.L, 2024-01-02T09:01:10Z, 3550.0]");
  }

  private static Path compiled(Path folder) {
    String source = "../examples/library/src/main/java/example/PricedTrades.java";
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, null, "-proc:none", "-d", folder.toString(), source);
    assertThat(status).isZero();
    return folder;
  }
}
