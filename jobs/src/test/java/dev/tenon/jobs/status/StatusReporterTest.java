package dev.tenon.jobs.status;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.kafka.FakeJobManager;
import dev.tenon.jobs.kafka.SharedResources;
import dev.tenon.jobs.live.Desk;
import dev.tenon.jobs.status.PipelineStatus.Partition;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.JobID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatusReporterTest {
  @Test
  void twoProcessesMakeOneReportInWhichAStalledPartitionMarksWhatIsMadeFromIt(@TempDir Path folder)
      throws Exception {
    List<Partition> partitions =
        List.of(
            new Partition(0, 7, 0, 0, PartitionState.IDLE, "2024-01-02T09:00:09.000"),
            new Partition(1, 3, 2, 0, PartitionState.STALLED, "2024-01-02T09:00:01.000"));
    FakeJobManager jobManager = new FakeJobManager();
    List<StatusReporter> reporters = new ArrayList<>();
    try (Desk desk = new Desk(folder)) {
      desk.define("tables:\n" + Desk.TRADES_AND_QUOTES + "outputs:\n" + Desk.PRICED_OUT);
      StatusSummary summary =
          StatusSummary.of(
              desk.pipeline(), List.of("quotes", "priced"), Map.of("quotes", desk.topic("quotes")));
      for (Partition partition : partitions) {
        // Another id keeps the two from sharing anything but the JobManager.
        JobID process = new JobID();
        try (SharedResources.Lease<SourceRegistry> sources = SourceRegistry.lease(process)) {
          sources.get().register("quotes", partition.partition(), () -> List.of(partition));
          StatusReporter reporter =
              new StatusReporter(
                  process, summary, new StatusTopic(desk.clients, desk.name), jobManager, 2);
          reporter.hosts(partition.partition());
          reporters.add(reporter);
        }
      }

      try (StatusReader reader = new StatusReader(desk.pipeline())) {
        desk.await(
            () ->
                assertThat(reader.latest().orElseThrow().tables().get(0).partitions())
                    .isEqualTo(partitions));
        assertThat(StatusText.lines(desk.name, reader.latest().orElseThrow()))
            .anyMatch(line -> line.matches("priced +stalled +2024-01-02T09:00:01.000 .*"));
      }
    } finally {
      reporters.forEach(StatusReporter::close);
    }
  }
}
