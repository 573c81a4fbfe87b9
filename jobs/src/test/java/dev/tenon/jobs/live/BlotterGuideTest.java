package dev.tenon.jobs.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.SharedBroker;
import dev.tenon.jobs.Workdir;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows docs/blotter.md block by block. */
class BlotterGuideTest {
  private static final Pattern BLOCK =
      Pattern.compile("(?:`([\\w.]+)`:\\n\\n)?```(\\w+)\\n(.*?)```", Pattern.DOTALL);

  private Workdir work;
  private Desk desk;
  private boolean running;

  @Test
  void theGuideIsTrue(@TempDir Path folder) throws Exception {
    work = new Workdir(folder, Map.of("KAFKA", SharedBroker.address()));
    try (Desk own = new Desk(folder, SharedBroker.properties(), "desk")) {
      desk = own;
      String page = Files.readString(Path.of("../docs/blotter.md"));
      for (MatchResult block : BLOCK.matcher(page).results().toList()) {
        String text = block.group(3).replace("${KAFKA:localhost:9092}", SharedBroker.address());
        switch (block.group(2)) {
          case "sh" -> run(text);
          case "console" -> check(text);
          case "diff" ->
              patch(block.group(1), text.lines().map(line -> line.substring(1)).toList());
          default -> work.with(block.group(1), text);
        }
      }
      assertThat(desk.records("blotter")).hasSize(2 + 1 + 2);
      assertThat(desk.records("positions")).hasSize(2 + 1 + 1);
    }
  }

  private void run(String commands) throws Exception {
    for (String command : commands.lines().toList()) {
      if (!command.startsWith("tenon run ")) {
        work.output(command.substring("tenon ".length()));
        continue;
      }
      if (running) {
        desk.stop();
      }
      desk.start();
      running = true;
    }
  }

  private void check(String session) {
    for (String exchange : session.substring("$ tenon ".length()).split("\\$ tenon ", -1)) {
      String[] parts = exchange.split("\n", 2);
      desk.await(
          () -> {
            String printed = work.output(parts[0]);
            if (parts[1].startsWith("...")) {
              assertThat(printed).endsWith(parts[1].substring("...".length()));
            } else {
              assertThat(printed).isEqualTo(parts[1]);
            }
          });
    }
  }

  private void patch(String file, List<String> oldAndNew) {
    work.with(file, work.read(file).replace(oldAndNew.get(0), oldAndNew.get(1)));
  }
}
