package dev.tenon.jobs.live;

import static dev.tenon.jobs.live.Desk.PRICES_AND_ORDERS;
import static dev.tenon.jobs.live.Desk.VIEW_OUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.jobs.broker.DevelopmentBroker;
import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.schemas.UserException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuthenticatedBrokerTest {
  private static final String LOGIN =
      "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"desk\" password=\"%s\"%s;";
  private static final String STORE_PASSWORD = "store-secret";

  @Test
  void aViewRunsOverSaslAndTlsAndNoMessageShowsASecret(@TempDir Path folder) throws Exception {
    String store = certificate(folder).toString();
    Map<String, String> tls =
        Map.of("ssl.truststore.location", store, "ssl.truststore.password", STORE_PASSWORD);
    Map<String, String> server = new HashMap<>(tls);
    server.put("listener.security.protocol.map", "CLIENT:SASL_SSL,CONTROLLER:PLAINTEXT");
    server.put("sasl.enabled.mechanisms", "PLAIN");
    server.put("sasl.mechanism.inter.broker.protocol", "PLAIN");
    server.put(
        "listener.name.client.plain.sasl.jaas.config",
        LOGIN.formatted("right-secret", " user_desk=\"right-secret\""));
    server.put("ssl.keystore.location", store);
    server.put("ssl.keystore.password", STORE_PASSWORD);

    try (DevelopmentBroker broker = DevelopmentBroker.start(0, folder.resolve("broker"), server)) {
      Map<String, String> client = new HashMap<>(tls);
      client.put("bootstrap.servers", broker.address());
      client.put("security.protocol", "SASL_SSL");
      client.put("sasl.mechanism", "PLAIN");
      client.put("sasl.jaas.config", LOGIN.formatted("right-secret", ""));
      try (Desk desk = new Desk(folder, client)) {
        desk.send("prices", "A|{'ric':'A','bid':1}");
        desk.send("orders", "1|{'id':1,'ric':'A'}");
        desk.define(PRICES_AND_ORDERS + VIEW_OUT);
        desk.start();
        desk.awaitValues("view", "{'id':1,'ric':'A','bid':1}");
        desk.stop();
        assertThat(desk.storedFiles()).noneMatch(file -> file.contains("-secret"));
      }

      for (String login :
          List.of(
              LOGIN.formatted("wrong-secret", ""), LOGIN.formatted("a\" broken-secret \"b", ""))) {
        client.put("sasl.jaas.config", login);
        assertThatThrownBy(() -> new KafkaClients(LiveSettings.of(client, "")).connect())
            .isInstanceOf(UserException.class)
            .hasMessageContainingAll(broker.address(), "sasl")
            .satisfies(
                failure ->
                    assertThat(ExceptionUtils.stringifyException(failure))
                        .doesNotContain("-secret"));
      }
    }
  }

  private static Path certificate(Path folder) throws Exception {
    Path store = folder.resolve("broker.p12");
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=broker",
                "-ext",
                "san=ip:127.0.0.1,dns:localhost",
                "-keystore",
                store.toString(),
                "-storepass",
                STORE_PASSWORD)
            .start();
    assertThat(keytool.waitFor()).isZero();
    return store;
  }
}
