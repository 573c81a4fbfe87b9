package dev.tenon.benchmarks.kafka;

import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.KTable;
import org.jspecify.annotations.Nullable;

/**
 * The peer: orders left-joined to prices by Kafka Streams. It is spared all the work that it can
 * be: records stay bytes, only the foreign key is looked for, and a row is two objects spliced
 * together.
 */
public final class StreamsJoin {
  private static final long CACHE_BYTES = 256 << 20;

  enum Mode {
    EXACTLY_ONCE,
    /** Also exactly once. */
    CACHED,
    AT_LEAST_ONCE
  }

  private StreamsJoin() {}

  /** Takes the broker's address, the state directory, and the mode. Runs until killed. */
  public static void main(String[] args) {
    Mode mode = Mode.valueOf(args[2]);
    Properties settings = new Properties();
    settings.put(StreamsConfig.APPLICATION_ID_CONFIG, "view");
    settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, args[0]);
    settings.put(StreamsConfig.STATE_DIR_CONFIG, args[1]);
    // Its record cache is how Kafka Streams conflates: a key's last value goes on at each commit.
    settings.put(
        StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, mode == Mode.CACHED ? CACHE_BYTES : 0);
    settings.put(
        StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
        mode == Mode.AT_LEAST_ONCE ? StreamsConfig.AT_LEAST_ONCE : StreamsConfig.EXACTLY_ONCE_V2);
    settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, KafkaWorkloads.COMMIT_MILLIS);
    if (mode == Mode.AT_LEAST_ONCE) {
      settings.put(
          StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 1000 * LatencyWorkload.MEASURED_SECONDS);
      // As in Tenon; its default would add 100 ms to each of its three hops.
      settings.put(StreamsConfig.producerPrefix("linger.ms"), 1);
    }
    settings.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, KafkaWorkloads.PARALLELISM);
    settings.put(StreamsConfig.TOPOLOGY_OPTIMIZATION_CONFIG, StreamsConfig.OPTIMIZE);
    settings.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    settings.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    // These four are as in Tenon's clients.
    settings.put(StreamsConfig.consumerPrefix("max.poll.records"), 2000);
    settings.put(StreamsConfig.consumerPrefix("fetch.max.wait.ms"), 100);
    settings.put(StreamsConfig.consumerPrefix("receive.buffer.bytes"), 1 << 20);
    settings.put(
        StreamsConfig.producerPrefix("batch.size"),
        mode == Mode.AT_LEAST_ONCE ? 128 << 10 : 512 << 10);
    // One tick is a hundred writes, so the default would expire transactions under a backlog.
    settings.put(StreamsConfig.producerPrefix("transaction.timeout.ms"), 120_000);

    StreamsBuilder builder = new StreamsBuilder();
    KTable<String, String> orders = builder.table(Desk.ORDERS_TOPIC);
    KTable<String, String> prices = builder.table(Desk.PRICES_TOPIC);
    orders
        .leftJoin(prices, order -> Desk.text(order, "ric"), StreamsJoin::splice)
        .toStream()
        .to(Desk.VIEW_TOPIC);
    new KafkaStreams(builder.build(settings), settings).start();
  }

  private static String splice(String order, @Nullable String price) {
    String right =
        price == null ? ",\"bid\":null,\"ask\":null}" : price.substring(price.indexOf(','));
    return order.substring(0, order.length() - 1) + right;
  }
}
