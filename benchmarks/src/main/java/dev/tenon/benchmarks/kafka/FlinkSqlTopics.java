package dev.tenon.benchmarks.kafka;

import dev.tenon.benchmarks.asof.TickBacklog;
import dev.tenon.benchmarks.harness.StreamSettings;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;

/** The peer: Flink SQL's temporal join on the heap, from JSON topics to one, exactly once. */
public final class FlinkSqlTopics {
  /** Without it the trades run far ahead of the quotes, and every watermark scans them all. */
  private static final String ALIGNMENT =
      """
      'scan.watermark.alignment.group' = 'ticks',
      'scan.watermark.alignment.max-drift' = '30s',
      'scan.watermark.alignment.update-interval' = '100ms',
      """;

  private FlinkSqlTopics() {}

  /**
   * Takes the broker's address, the output topic, a directory, and whether to align watermarks.
   * Runs until killed.
   */
  public static void main(String[] args) throws Exception {
    Map<String, String> options = StreamSettings.of("hashmap");
    options.put("execution.checkpointing.dir", Path.of(args[2]).toUri().toString());
    options.put("pipeline.object-reuse", "true");
    options.put("rest.bind-address", "127.0.0.1");
    TableEnvironment sql = TableEnvironment.create(Configuration.fromMap(options));
    // The clients' settings are those of Tenon's.
    String kafka =
        """
        'properties.bootstrap.servers' = '%s',
        'properties.max.poll.records' = '2000',
        'properties.receive.buffer.bytes' = '1048576',
        'properties.batch.size' = '524288',
        'value.format' = 'json',
        'value.json.timestamp-format.standard' = 'ISO-8601'
        """
            .formatted(args[0]);
    String input = (Boolean.parseBoolean(args[3]) ? ALIGNMENT : "") + kafka;
    String time =
        "ts TIMESTAMP(3), ric STRING, %s, WATERMARK FOR ts AS ts - INTERVAL '"
            + TickBacklog.LATENESS_MILLIS / 1000
            + "' SECOND";
    sql.executeSql(
        """
        CREATE TABLE trades (%s) WITH (
          'connector' = 'kafka', 'topic' = '%s', 'scan.startup.mode' = 'earliest-offset', %s)
        """
            .formatted(time.formatted("id BIGINT, quantity INT"), TickBacklog.TRADES, input));
    sql.executeSql(
        """
        CREATE TABLE quotes (%s, PRIMARY KEY (ric) NOT ENFORCED) WITH (
          'connector' = 'upsert-kafka', 'topic' = '%s', 'key.format' = 'raw', %s)
        """
            .formatted(time.formatted("bid DOUBLE, ask DOUBLE"), TickBacklog.QUOTES, input));
    sql.executeSql(
        """
        CREATE TABLE priced (
          ts TIMESTAMP(3), ric STRING, id BIGINT, quantity INT, bid DOUBLE, ask DOUBLE
        ) WITH (
          'connector' = 'kafka', 'topic' = '%1$s', 'sink.delivery-guarantee' = 'exactly-once',
          'sink.transactional-id-prefix' = '%1$s', 'properties.transaction.timeout.ms' = '900000', %2$s)
        """
            .formatted(args[1], kafka));
    sql.executeSql(
            """
            INSERT INTO priced SELECT t.*, bid, ask
            FROM trades t LEFT JOIN quotes FOR SYSTEM_TIME AS OF t.ts q ON t.ric = q.ric
            """)
        .await();
  }
}
