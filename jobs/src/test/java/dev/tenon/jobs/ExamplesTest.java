package dev.tenon.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the examples and the manual's commands, so that they stay true. */
class ExamplesTest {
  private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
  private static final Pattern SESSION =
      Pattern.compile("```console\\n\\$ (?:\\./)?tenon ([^\\n]*)\\n(.*?)```", Pattern.DOTALL);

  static Stream<Path> examplesOverFiles() throws IOException {
    return list("examples").stream().filter(folder -> Files.exists(folder.resolve("expected.csv")));
  }

  @ParameterizedTest
  @MethodSource("examplesOverFiles")
  void anExamplePrintsItsExpectedRows(Path folder) {
    Workdir example = new Workdir(folder);

    assertThat(example.output("run pipeline.yaml")).isEqualTo(example.read("expected.csv"));
  }

  /**
   * Each console block of the manual that is one tenon command over the examples, with its output.
   */
  static Stream<Arguments> commandsInTheManual() throws IOException {
    List<Arguments> commands = new ArrayList<>();
    for (Path page :
        Stream.concat(Stream.of(ROOT.resolve("README.md")), list("docs").stream())
            .filter(page -> page.toString().endsWith(".md"))
            .toList()) {
      SESSION
          .matcher(Files.readString(page))
          .results()
          .filter(block -> block.group(1).contains("examples/"))
          .forEach(block -> commands.add(Arguments.of(block.group(1), block.group(2))));
    }
    return commands.stream();
  }

  @ParameterizedTest
  @MethodSource("commandsInTheManual")
  void aCommandInTheManualPrintsWhatIsShown(String command, String shown) {
    assertThat(new Workdir(ROOT).output(command)).isEqualTo(shown);
  }

  private static List<Path> list(String folder) throws IOException {
    try (Stream<Path> entries = Files.list(ROOT.resolve(folder))) {
      return entries.sorted().toList();
    }
  }
}
