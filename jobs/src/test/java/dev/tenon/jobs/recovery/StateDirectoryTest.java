package dev.tenon.jobs.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StateDirectoryTest {
  private static final String JOB = "/0123456789abcdef0123456789abcdef/";
  private static final String USED = "00000000-0000-0000-0000-00000000000a";
  private static final String ORPHAN = "00000000-0000-0000-0000-00000000000b";

  @Test
  void ofEarlierRunsOnlyTheFilesThatTheCheckpointNamesAreKept(@TempDir Path state)
      throws IOException {
    for (String file :
        List.of(
            "run-1/start.json",
            "run-1" + JOB + "shared/" + ORPHAN,
            "run-2" + JOB + "shared/" + USED,
            "run-2" + JOB + "shared/" + ORPHAN,
            "run-2" + JOB + "chk-7/_metadata",
            "run-3" + JOB + "shared/" + ORPHAN,
            "run-3" + JOB + "chk-9/_metadata",
            "run-4/start.json",
            "savepoints/savepoint-1/" + ORPHAN)) {
      Files.createDirectories(state.resolve(file).getParent());
      Files.writeString(state.resolve(file), "\0$" + USED + "1");
    }

    assertThat(
            StateDirectory.at(flink(state))
                .leftBefore(flink(state.resolve("run-3" + JOB + "chk-9"))))
        .map(path -> state.relativize(Path.of(path.toUri())).toString())
        .containsExactlyInAnyOrder(
            "run-1", "run-2" + JOB + "shared/" + ORPHAN, "run-2" + JOB + "chk-7");
  }

  private static org.apache.flink.core.fs.Path flink(Path path) {
    return new org.apache.flink.core.fs.Path(path.toUri());
  }
}
