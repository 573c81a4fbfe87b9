package dev.tenon.jobs.pipeline.syntax;

import dev.tenon.jobs.connector.Connector;
import dev.tenon.jobs.connector.HostConnection;
import dev.tenon.jobs.file.connector.FileConnector;
import dev.tenon.jobs.kafka.connector.KafkaConnector;
import dev.tenon.jobs.kafka.options.KafkaSyntax;
import dev.tenon.jobs.pipeline.Pipeline;
import dev.tenon.jobs.sql.connector.SqlConnector;
import java.util.List;
import java.util.Optional;

/** Every connector. Listing one here makes it a kind of table and of output in pipeline files. */
public final class Connectors {
  static final List<Connector> ALL =
      List.of(new FileConnector(), new KafkaConnector(), new SqlConnector());

  /**
   * The one that holds a live job's rejects, status and sessions, and whose settings a pipeline has
   * at its top.
   */
  static final String HOST = KafkaSyntax.NAME;

  private Connectors() {}

  public static Connector named(String name) {
    return find(name).orElseThrow();
  }

  static Optional<Connector> find(String name) {
    return ALL.stream()
        .filter(connector -> connector.tableKeys().get(0).name().equals(name))
        .findFirst();
  }

  /** The host of a job that is only looked at. */
  public static HostConnection unboundHost(Pipeline pipeline) {
    return new KafkaConnector().live(pipeline);
  }
}
