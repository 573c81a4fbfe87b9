package dev.tenon.jobs.live;

import static dev.tenon.jobs.live.Desk.PRICES_AND_ORDERS;
import static dev.tenon.jobs.live.Desk.TRADES_AND_QUOTES;
import static dev.tenon.jobs.live.Desk.VIEW_OUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.jobs.plan.Explanation;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusalTest {
  private static final String TABLES = PRICES_AND_ORDERS + TRADES_AND_QUOTES;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {join: {left: trades, right: prices, on: ric}}         | the log trades must name its start  | asof
          {join: {left: priced, right: prices, on: ric}}         | the log trades must name its start  | asof
          {join: {left: trades, right: quotes, on: ric}}         | a key                               | asof
          {merge: {inputs: [prices, orders], on: ric}}           | orders on ric, which is not its key | give it
          {concat: {inputs: [trades, prices]}}                   | cannot concat the changing table    | remove its key
          {kafka: t, format: json, columns: {t: INT}, time: t}   | cannot take the time of bad         | TIMESTAMP
          """)
  void aTableThatCannotRunIsRefusedAtItsPlace(
      String definition, String cause, String advice, @TempDir Path folder) throws IOException {
    try (Desk desk = new Desk(folder)) {
      desk.define(TABLES + "  bad: " + definition + "\n" + VIEW_OUT);
      assertThatThrownBy(() -> Explanation.of(desk.pipeline(), desk.terminal()))
          .hasMessageContainingAll("pipeline.yaml:11", cause, advice);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          outputs: {view: {file: view.csv}}                                                 | cannot write view to a file
          outputs: {view: {kafka: "${N}.quotes", format: json}, priced: {kafka: p, format: json}}           | since it reads it
          outputs: {view: {kafka: "${N}.rejects", format: json}}                            | already
          flink: {execution.checkpointing.unaligned.enabled: true}                          | unaligned.enabled
          flink: {execution.checkpointing.mode: AT_LEAST_ONCE}                              | set it to EXACTLY_ONCE
          flink: {execution.checkpointing.interval: 0s}                                     | Checkpoint interval
          checkpoint-every: 20min                                                           | transactions would expire
          flink: {pipeline.max-parallelism: 1}                                              | a parallelism of 2
          """)
  void aJobThatWouldBreakAPromiseIsRefused(String section, String cause, @TempDir Path folder)
      throws IOException {
    try (Desk desk = new Desk(folder)) {
      desk.define(TABLES + section + "\n" + (section.startsWith("outputs") ? "" : VIEW_OUT));
      assertThatThrownBy(desk::start).isInstanceOf(UserException.class).hasMessageContaining(cause);
      assertThat(desk.topics.exists(desk.topic("view"))).isFalse();
    }
  }

  @Test
  void aBrokerThatDoesNotAnswerIsNamed() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + silent.getLocalPort();
      KafkaClients clients =
          new KafkaClients(LiveSettings.of(Map.of("bootstrap.servers", address), ""));
      assertThatThrownBy(clients::connect)
          .isInstanceOf(UserException.class)
          .hasMessageContaining("Kafka at " + address + " does not answer");
    }
  }
}
