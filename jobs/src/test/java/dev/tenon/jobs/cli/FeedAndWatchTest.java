package dev.tenon.jobs.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.SharedBroker;
import dev.tenon.jobs.Workdir;
import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.pipeline.LiveSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FeedAndWatchTest {
  private final String name = SharedBroker.uniqueName("tools");
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"json", "avro"})
  void aFedFileIsWatchedAsTheTablesCurrentRows(String format) {
    Workdir work =
        pipeline(format)
            .with(
                "prices.csv",
                """
        ID;Day;bid;tags;note
        10;03/02/2024;1,5;[1, 2];x
        9;25/12/2024;2,25;;x
        10;04/02/2024;3;[3];x
        """);

    assertThat(work.run("feed p.yaml prices prices.csv").err())
        .contains(
            "has no column \"ric\", which will be null",
            "left out: note",
            "wrote 3 rows to topic " + name);
    assertThat(work.output("watch p.yaml prices --once"))
        .isEqualTo(
            """
        id,ric,day,bid,tags
        9,,2024-12-25,2.25,
        10,,2024-02-04,3.00,[3]
        """);
  }

  @Test
  void aFileWithABadRowWritesNothing() {
    Workdir work =
        pipeline("json")
            .with("null-key.csv", "id,ric\n1,A\n,B\n")
            .with("bad.csv", "id,bid\n1,1\n2,high\n")
            .with("keyless.csv", "ric\nA\n");

    assertThat(work.refusal("feed p.yaml prices null-key.csv"))
        .contains("null-key.csv:3", "\"id\"");
    assertThat(work.refusal("feed p.yaml prices bad.csv")).contains("bad.csv:3", "high");
    assertThat(work.refusal("feed p.yaml prices keyless.csv")).contains("cannot feed \"id\"");
    assertThat(work.output("watch p.yaml prices --once")).isEqualTo("id,ric,day,bid,tags\n");
  }

  @Test
  void watchFollowsDeletesAndCountsWhatItCannotRead() {
    Workdir work = pipeline("json");
    assertThat(
            work.run(
                    "feed p.yaml prices - --input-format jsonl",
                    "{\"id\": 1}\n{\"id\": 2, \"ric\": \"007\"}\n")
                .status())
        .isZero();
    try (Producer<byte[], byte[]> producer =
        new KafkaClients(LiveSettings.of(SharedBroker.properties(), "")).producer()) {
      Stream.of(null, "{not json".getBytes(UTF_8))
          .forEach(
              value ->
                  assertThat(producer.send(new ProducerRecord<>(name, "1".getBytes(UTF_8), value)))
                      .succeedsWithin(Duration.ofSeconds(30)));
    }

    Workdir.Outcome watched = work.run("watch p.yaml prices --once");
    assertThat(watched.out()).isEqualTo("id,ric,day,bid,tags\n2,007,,,\n");
    assertThat(watched.err()).contains("1 record is left out", "partition 0, offset 3: not JSON");
  }

  @Test
  void refusesATableThatHasNoTopic() {
    Workdir work = pipeline("json").with("a.csv", "id\n1\n");

    assertThat(work.refusal("watch p.yaml both --once"))
        .contains("cannot watch both: it is in no topic");
    assertThat(work.refusal("watch p.yaml prices --once")).contains("has no topic \"" + name + '"');
    assertThat(work.refusal("feed p.yaml both a.csv")).contains("cannot feed both");
  }

  private Workdir pipeline(String format) {
    return new Workdir(directory)
        .with(
            "p.yaml",
            """
        name: %s
        kafka: {bootstrap.servers: "%s"}
        tables:
          prices:
            kafka: %s
            format: %s
            columns: {id: INT, ric: STRING, day: DATE, bid: "DECIMAL(6, 2)", tags: ARRAY<INT>}
            key: id
          both: {join: {left: prices, right: prices, on: id}}
        """
                .formatted(name, SharedBroker.address(), name, format));
  }
}
