package dev.tenon.jobs.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.Workdir;
import dev.tenon.jobs.connector.JobOutline;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.pipeline.syntax.Connectors;
import dev.tenon.jobs.pipeline.syntax.PipelineFile;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EarlierFormsTest {
  /** What 0.1.0 stored for the daily bars. */
  private static final Map<String, String> STORED =
      Map.of(
          "inputs", "[t]",
          "timezone", "Europe/London",
          "on", "ts",
          "every", "1d",
          "closed", "left",
          "label", "left",
          "offset", "0s",
          "aggregate", "[count(*)]",
          "columns", "[ts TIMESTAMP_LTZ(3), n BIGINT]",
          "time", "ts");

  @TempDir Path folder;

  @Test
  void dailyBarsFromTheFirstReleaseKeepTheirEdgesUntilTheyAreEdited() {
    JobOutline resumed = outline("1d");
    assertThat(resumed.warnings())
        .singleElement()
        .asString()
        .contains("bars keeps the days of 24 hours");
    assertThat(resumed.parts().get(1).definition()).isEqualTo(STORED);

    JobOutline edited = outline("2d");
    assertThat(edited.warnings()).isEmpty();
    assertThat(edited.parts().get(1).definition()).containsEntry("calendar", "Europe/London");
  }

  private JobOutline outline(String every) {
    new Workdir(folder)
        .with(
            "p.yaml",
            """
            kafka: {bootstrap.servers: "localhost:9092"}
            tables:
              t: {kafka: t, columns: {ts: TIMESTAMP_LTZ(3)}, time: ts}
              bars: {resample: {from: t, on: ts, every: %s, timezone: Europe/London, aggregate: {n: count(*)}}}
            outputs: {bars: {kafka: bars}}
            """
                .formatted(every));
    Pipeline pipeline = PipelineFile.read("p.yaml", folder, Map.of());
    return LivePlanner.outline(
        pipeline, Connectors.unboundHost(pipeline), Map.of(), Map.of("bars", STORED));
  }
}
