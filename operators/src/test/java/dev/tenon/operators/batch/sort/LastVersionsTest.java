package dev.tenon.operators.batch.sort;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.batch.BatchJob;
import dev.tenon.schemas.TableSchema;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class LastVersionsTest {
  private static final List<String> ROWS =
      List.of(
          "1,2024-01-03,newest",
          "1,2024-01-01,older",
          "2,2024-01-02,tied",
          "2,2024-01-02,tied and later",
          "2,,no time",
          ",2024-01-01,no key",
          ",2024-01-02,no key again");

  @Test
  void keepsTheLastRowOfEachKeyByTimeAndThenByPosition() throws Exception {
    BatchJob job = new BatchJob(2);
    TableSchema keyed = BatchJob.schema("t", "id,ts,v", ROWS).withKey(List.of("id"));
    Supplier<List<String>> byTime =
        job.collect(LastVersions.perKey("a", job.table(keyed.withTime("ts"), ROWS)));
    Supplier<List<String>> byPosition =
        job.collect(LastVersions.perKey("b", job.table(keyed, ROWS)));
    job.run();

    assertThat(byTime.get())
        .containsExactly(
            "1,2024-01-03,newest", "2,2024-01-02,tied and later", ",2024-01-02,no key again");
    assertThat(byPosition.get())
        .containsExactly("1,2024-01-01,older", "2,,no time", ",2024-01-02,no key again");
  }
}
