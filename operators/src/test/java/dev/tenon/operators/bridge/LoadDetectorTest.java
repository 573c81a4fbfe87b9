package dev.tenon.operators.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import java.util.List;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributesBuilder;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.apache.flink.table.types.logical.BigIntType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LoadDetectorTest {
  private static final TableSchema PRICES =
      TableSchema.of("prices", List.of(Column.of("id", new BigIntType()))).withKey(List.of("id"));

  private OneInputStreamOperatorTestHarness<Change, Change> harness;

  @BeforeEach
  void start() throws Exception {
    harness = new OneInputStreamOperatorTestHarness<>(new LoadDetector(PRICES));
    harness.setup(new Change.Serializer());
    harness.setProcessingTime(1_000);
    harness.open();
    harness.processElement(Change.LOADED, 0);
  }

  @AfterEach
  void close() throws Exception {
    harness.close();
  }

  @Test
  void aTableIsLoadedOnceItsTicksBringNoNewKey() throws Exception {
    for (int second = 2; second < 30; second++) {
      harness.setProcessingTime(second * 1_000L);
      put(Math.min(second, 20));
      assertThat(loads()).as("second %d", second).isEqualTo(second >= 25 ? 1 : 0);
    }
  }

  @Test
  void aWatermarkFromAfterTheStartEndsTheLoad() throws Exception {
    harness.processWatermark(999);
    assertThat(loads()).isZero();
    harness.processWatermark(1_000);
    assertThat(loads()).isOne();
  }

  @Test
  void aSourceThatReportsItsBacklogIsWaitedForThroughAnyPause() throws Exception {
    harness.processRecordAttributes(
        new RecordAttributesBuilder(List.of()).setBacklog(true).build());
    harness.setProcessingTime(3_600_000);
    assertThat(loads()).isZero();
    harness.processRecordAttributes(
        new RecordAttributesBuilder(List.of()).setBacklog(false).build());
    assertThat(loads()).isOne();
  }

  private void put(long id) throws Exception {
    RowWriter row = new RowWriter(PRICES);
    row.start();
    row.setLong(0, id);
    harness.processElement(Change.put(row.toBytes()), 0);
  }

  private long loads() {
    return harness.extractOutputValues().stream()
        .filter(change -> change.kind() == Change.Kind.LOADED)
        .count();
  }
}
