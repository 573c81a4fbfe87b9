package dev.tenon.jobs.live;

import static dev.tenon.jobs.live.Desk.PRICED_OUT;
import static dev.tenon.jobs.live.Desk.TRADES_AND_QUOTES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.Workdir;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class MetricsTest {
  private static final String QUOTE = "{'ts':'2024-01-02T09:00:01','ric':'A','bid':1}";
  private static final String PRICED = "{'ts':'2024-01-02T09:00:05','ric':'A','id':1,'bid':1}";

  private List<String> scraped = List.of();

  @Test
  void theConnectorsMetricsAreServedOnLoopbackOnly(@TempDir Path folder) throws Exception {
    try (Desk desk = new Desk(folder)) {
      desk.send("quotes", "A|" + QUOTE, "A|{");
      desk.send("trades", "A|{'ts':'2024-01-02T09:00:05','ric':'A','id':1}");
      desk.define("idle-after: 100ms\ntables:\n" + TRADES_AND_QUOTES + "outputs:\n" + PRICED_OUT);
      int port;
      try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        port = taken.getLocalPort();
        assertThat(new Workdir(folder).refusal("run pipeline.yaml --metrics " + port))
            .contains("cannot serve metrics at " + port);
      }

      Process job = desk.spawn("-p", "2", "--metrics", Integer.toString(port));
      try {
        desk.awaitValues("priced", PRICED);
        desk.await(
            () -> {
              scrape(port);
              String quotes =
                  "operator_name=\"Source:_" + desk.topic("quotes").replaceAll("[.-]", "_");
              assertThat(sum("operator_numRecordsIn", quotes)).isEqualTo(2);
              assertThat(sum("numRecordsInErrors", quotes)).isEqualTo(1);
              assertThat(sum("operator_numBytesIn", quotes)).isEqualTo(QUOTE.length() + 3);
              assertThat(values("pendingRecords", quotes)).containsExactly(0.0, 0.0);
              assertThat(sum("partition_currentOffset", quotes)).isEqualTo(1);
              assertThat(sum("partition_committedOffset", quotes)).isEqualTo(2);
              assertThat(values("partition_idle", quotes)).containsExactly(1.0);
              assertThat(values("partition_stalled", quotes)).containsExactly(0.0);
              for (String positive :
                  List.of(
                      "commitsSucceeded",
                      "currentFetchEventTimeLag",
                      "watermarkLag",
                      "sourceIdleTime")) {
                assertThat(sum(positive, quotes)).as(positive).isPositive();
              }
              assertThat(values("currentEmitEventTimeLag", quotes)).isNotEmpty();

              String output =
                  "operator_name=\"write_" + desk.topic("priced").replaceAll("[.-]", "_");
              assertThat(sum("numRecordsSend", output)).isEqualTo(1);
              assertThat(sum("numBytesSend", output)).isEqualTo(PRICED.length());
              assertThat(values("numRecordsSendErrors", output)).containsExactly(0.0, 0.0);
              assertThat(sum("tenon_written", "tenon=\"priced\"")).isEqualTo(1);
            });
        if (OS.LINUX.isCurrentOs()) {
          // A server on every interface would have taken the port at this address as well.
          new ServerSocket(port, 1, InetAddress.getByAddress(new byte[] {127, 0, 0, 2})).close();
        }
      } finally {
        job.destroyForcibly().waitFor();
      }
    }
  }

  private void scrape(int port) throws IOException {
    try (InputStream page =
        URI.create("http://127.0.0.1:" + port + "/metrics").toURL().openStream()) {
      scraped = new String(page.readAllBytes(), UTF_8).lines().toList();
    }
  }

  private double sum(String name, String label) {
    return values(name, label).sum();
  }

  private DoubleStream values(String name, String label) {
    return scraped.stream()
        .filter(line -> line.contains(name + "{") && line.contains(label))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))));
  }
}
