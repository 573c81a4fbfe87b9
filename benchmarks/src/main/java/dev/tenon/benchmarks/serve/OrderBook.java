package dev.tenon.benchmarks.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.pipeline.LiveSettings;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/** Sends a table of orders and its changes, and knows what any slice of it must hold. */
final class OrderBook implements AutoCloseable {
  static final List<String> COLUMNS = List.of("id", "ric", "side", "quantity", "bid", "ask");
  static final String PIPELINE =
      """
      name: serve
      kafka: {bootstrap.servers: "%s"}
      tables:
        orders:
          kafka: orders
          format: json
          columns: {id: BIGINT, ric: STRING, side: STRING, quantity: INT, bid: "DECIMAL(12, 2)", ask: "DECIMAL(12, 2)"}
          key: id
      """;

  private final SplittableRandom random = new SplittableRandom(1);
  private final Producer<byte[], byte[]> producer;
  private final int[] cents;

  /** A sort by one column, of the rows that do not have one quantity. */
  record Choice(int column, boolean descending, int withoutQuantity) {}

  OrderBook(String broker, int rows) {
    KafkaClients clients =
        new KafkaClients(
            LiveSettings.of(Map.of("bootstrap.servers", broker, "linger.ms", "25"), ""));
    try (TopicAdmin topics = clients.connect()) {
      topics.ensureCompacted("orders");
    }
    producer = clients.producer();
    cents = new int[rows];
    IntStream.range(0, rows).forEach(this::reprice);
    producer.flush();
  }

  /** Gives any order any price, so that it moves anywhere in a sort by price. */
  void tick() {
    reprice(random.nextInt(cents.length));
  }

  List<List<String>> slice(Choice choice, int first, int count) {
    long sign = choice.descending() ? -1 : 1;
    return IntStream.range(0, cents.length)
        .filter(id -> rank(id, 3) != choice.withoutQuantity())
        .mapToLong(id -> ((sign * rank(id, choice.column())) << 32) + id)
        .sorted()
        .skip(first)
        .limit(count)
        .mapToObj(rankAndId -> cells((int) rankAndId))
        .toList();
  }

  /** A number that orders as the cell does. */
  private int rank(int id, int column) {
    return switch (column) {
      case 0 -> id;
      case 1 -> 1000 + (int) (id * 7919L % 5000);
      case 2 -> id % 2;
      case 3 -> 1 + (int) (id * 104_729L % 9973);
      case 4 -> cents[id];
      default -> cents[id] + 10;
    };
  }

  private List<String> cells(int id) {
    return List.of(
        Integer.toString(id),
        "R" + rank(id, 1) + ".L",
        rank(id, 2) == 0 ? "BUY" : "SELL",
        Integer.toString(rank(id, 3)),
        BigDecimal.valueOf(rank(id, 4), 2).toPlainString(),
        BigDecimal.valueOf(rank(id, 5), 2).toPlainString());
  }

  private void reprice(int id) {
    cents[id] = random.nextInt(100, 1_000_000);
    List<String> row = cells(id);
    String value =
        "{\"ric\":\""
            + row.get(1)
            + "\",\"side\":\""
            + row.get(2)
            + "\",\"quantity\":"
            + row.get(3)
            + ",\"bid\":"
            + row.get(4)
            + ",\"ask\":"
            + row.get(5)
            + "}";
    Future<RecordMetadata> unused =
        producer.send(
            new ProducerRecord<>("orders", row.get(0).getBytes(UTF_8), value.getBytes(UTF_8)));
  }

  @Override
  public void close() {
    producer.close();
  }
}
