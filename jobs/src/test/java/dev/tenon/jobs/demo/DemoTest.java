package dev.tenon.jobs.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.SharedCluster;
import dev.tenon.jobs.run.RunOptions;
import dev.tenon.jobs.run.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DemoTest {
  @Test
  void showsTheViewTheSessionAndTheAsOfJoinOfTheExample() throws Exception {
    SharedCluster.use();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Path example = Path.of("../examples/trading").toAbsolutePath();
    Terminal terminal =
        new Terminal(
            InputStream.nullInputStream(),
            out,
            new PrintStream(err, true, UTF_8),
            example,
            Map.of(),
            false,
            false);
    String prices = " +\\d+\\.\\d+ +\\d+\\.\\d+\n";
    List<Pattern> rows =
        Stream.of(
                "\n +1  \\S+\\.L +\\d+",
                "\n +1  BP\\.L +250",
                "Z +\\S+\\.L +(BUY|SELL) +\\d+ +\\d+\\.\\d+")
            .map(row -> Pattern.compile(row + prices))
            .toList();

    new Demo(
            terminal,
            Duration.ofSeconds(60),
            () -> rows.stream().allMatch(row -> row.matcher(out.toString(UTF_8)).find()))
        .run(example.resolve("pipeline.yaml"), RunOptions.DEFAULT);

    rows.forEach(row -> assertThat(out.toString(UTF_8)).containsPattern(row));
    assertThat(out.toString(UTF_8) + err.toString(UTF_8))
        .contains("order_prices", "session")
        .doesNotContain("warning");
  }
}
