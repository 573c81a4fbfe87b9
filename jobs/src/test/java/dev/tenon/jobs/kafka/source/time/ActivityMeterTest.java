package dev.tenon.jobs.kafka.source.time;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.kafka.format.KeyForm;
import dev.tenon.jobs.kafka.source.TopicSplit;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.TimestampData;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;

class ActivityMeterTest {
  private static final long NOW = 1_700_000_000_000L;
  private static final long WHOLE_BACKLOG = Long.MAX_VALUE;

  @Test
  void aBacklogCountsByItsTimestampsNotByHowLongItTakesToRead() {
    ActivityMeter burst = new ActivityMeter(PartitionActivity.NONE, 0);
    for (int second = 0; second < 20; second++) {
      count(burst, NOW, second, NOW + second * 1000L);
    }

    assertThat(burst.activity().isBusy()).isFalse();
    assertThat(backlog(0, NOW - 3_600_000, 1000).isBusy()).isTrue();
  }

  @Test
  void ofAFirstLoadOnlyAFeedThatIsStillRunningCounts() {
    assertThat(backlog(WHOLE_BACKLOG, NOW - 30_000, 1000).isBusy()).isTrue();
    assertThat(backlog(WHOLE_BACKLOG, NOW - 3_600_000, 1000).isBusy()).as("old").isFalse();
    assertThat(backlog(WHOLE_BACKLOG, NOW - 30_000, 60_000).isBusy()).as("bulk load").isFalse();
  }

  @Test
  void aRecordThatArrivesAtOnceCountsWhateverItsTimestamp() {
    ActivityMeter meter = new ActivityMeter(PartitionActivity.NONE, 0);
    for (long now = NOW; now < NOW + 10_000; now += 500) {
      meter.polled(false, now);
      count(meter, 0, 0, now);
    }

    assertThat(meter.activity().isBusy()).isTrue();
  }

  @Test
  void aCheckpointKeepsTheActivity() throws IOException {
    TopicSplit split =
        new TopicSplit(
            0,
            0,
            0,
            1,
            KeyForm.TEXT,
            List.of(new TopicSplit.Pass(0, 5, null)),
            backlog(0, NOW - 30_000, 1));

    SimpleVersionedSerializer<TopicSplit> format = TopicSplit.SERIALIZER;
    assertThat(format.deserialize(2, format.serialize(split))).isEqualTo(split);
  }

  /** Twenty records that were written a second apart. */
  private static PartitionActivity backlog(long loadEnd, long firstStamp, long eventTimeStep) {
    ActivityMeter meter = new ActivityMeter(PartitionActivity.NONE, loadEnd);
    for (int i = 0; i < 20; i++) {
      count(meter, firstStamp + i * 1000L, i * eventTimeStep, NOW);
    }
    return meter.activity();
  }

  private static void count(ActivityMeter meter, long stamp, long eventTime, long now) {
    meter.count(
        new ConsumerRecord<>(
            "t",
            0,
            0,
            stamp,
            TimestampType.CREATE_TIME,
            0,
            0,
            "",
            "",
            new RecordHeaders(),
            Optional.empty()),
        TimestampData.fromEpochMillis(eventTime),
        now);
  }
}
