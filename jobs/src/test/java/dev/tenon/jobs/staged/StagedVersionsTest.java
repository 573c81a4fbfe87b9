package dev.tenon.jobs.staged;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.file.options.FileTable;
import dev.tenon.jobs.file.options.ReadOptions;
import dev.tenon.jobs.pipeline.SourceFilter;
import dev.tenon.jobs.run.Terminal;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.values.JsonPrinter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.metrics.SimpleCounter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StagedVersionsTest {
  private static final String HEADER = "id,since,rate\n";

  @TempDir Path folder;

  private final SimpleCounter failures = new SimpleCounter();
  private StagedTable table;
  private StagedVersions versions;

  private void start(String text) throws Exception {
    Files.writeString(folder.resolve("rates.csv"), text);
    FileTable file =
        new FileTable(
            "rates.csv",
            folder.toString(),
            ReadOptions.DEFAULT,
            List.of("id"),
            "since",
            List.of(),
            null,
            SourceFilter.NONE,
            Duration.ofSeconds(1));
    table =
        StagedTable.write(
            file, Terminal.ofProcess(), new org.apache.flink.core.fs.Path(folder.toUri()));
    versions = new StagedVersions("rates", table, table.file(), failures);
  }

  private List<String> changesAfter(String text) throws Exception {
    Files.writeString(folder.resolve("rates.csv"), text);
    StagedVersions.Version version = versions.next(requireNonNull(table.refresh()));
    List<String> changes = new ArrayList<>();
    if (version != null) {
      JsonPrinter printer = new JsonPrinter(table.schema());
      try (RowFile.Reader in = new RowFile.Reader(table.path(version.changes()))) {
        for (Change change = in.next(); change != null; change = in.next()) {
          byte[] json = printer.bytes(Rows.wrap(change.row(), 3));
          changes.add(change.kind() + new String(json, StandardCharsets.UTF_8).replace("\"", ""));
        }
      }
    }
    return changes;
  }

  @Test
  void onlyTheNewestRowsThatDifferAreChanges() throws Exception {
    StringBuilder many = new StringBuilder(HEADER);
    for (int id = 10; id < 100_000; id++) {
      many.append(id).append(",2024-01-01,1.5\n");
    }
    start(many + "1,2024-01-01,1.5\n2,2024-01-01,2.5\n");

    assertThat(changesAfter(many + "1,2024-01-03,3\n1,2024-01-02,2\n1,,9\n"))
        .containsExactlyInAnyOrder(
            "PUT{id:1,since:2024-01-03,rate:3}", "DELETE{id:2,since:2024-01-01,rate:2.5}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {HEADER + "1,\"cut off", "id,rate\n1,2.5\n", HEADER + "1,2024-01-01,high\n", ""})
  void aFileThatDoesNotFitLeavesTheRowsAndIsCounted(String text) throws Exception {
    start(HEADER + "1,2024-01-01,1.5\n");

    assertThat(changesAfter(text)).isEmpty();
    assertThat(failures.getCount()).isOne();
    assertThat(changesAfter(HEADER + "1,2024-01-01,2\n"))
        .containsExactly("PUT{id:1,since:2024-01-01,rate:2}");
  }
}
