package dev.tenon.benchmarks.kafka;

import static dev.tenon.benchmarks.kafka.KafkaWorkloads.secondsSince;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.pipeline.LiveSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Both ends of a contender's topics: it sends orders and ticks, and checks every committed row of
 * the view against what it sent. Tick n sets the bid of price n % prices to n / prices.
 */
final class Desk implements AutoCloseable {
  static final String ORDERS_TOPIC = "orders";
  static final String PRICES_TOPIC = "prices";
  static final String VIEW_TOPIC = "view";
  static final int FAN_OUT = 100;

  private static final String ORDER_ID = "{\"orderId\":";
  private static final String BID = ",\"bid\":";

  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final int prices;
  private final Producer<byte[], byte[]> producer;
  private final Consumer<byte[], byte[]> consumer;

  /** For each order, the bid in its newest row; -1 before it has one. */
  private final int[] bids;

  /** How each order's row must start. */
  private final byte[][] orders;

  private long ticks;

  /** How many ticks have yet to show in how many rows. */
  private long owed;

  private boolean writesRows;

  private long rows;
  private int lastBid = -1;
  private byte[] lastPrice = {};

  /** Hears that a tick, or a later one of its price, has reached one row. */
  interface Arrivals {
    void arrived(long tick);
  }

  Desk(String broker, int prices) throws ExecutionException, InterruptedException {
    this.prices = prices;
    bids = new int[prices * FAN_OUT];
    Arrays.fill(bids, -1);
    orders =
        IntStream.range(0, bids.length)
            .mapToObj(order -> orderFields(order).getBytes(UTF_8))
            .toArray(byte[][]::new);
    KafkaClients clients =
        new KafkaClients(LiveSettings.of(Map.of("bootstrap.servers", broker), ""));
    try (Admin admin = Admin.create(clients.adminProperties())) {
      admin
          .createTopics(
              Stream.of(ORDERS_TOPIC, PRICES_TOPIC, VIEW_TOPIC)
                  .map(topic -> new NewTopic(topic, KafkaWorkloads.PARALLELISM, (short) 1))
                  .toList())
          .all()
          .get();
    }
    producer = clients.producer();
    consumer = clients.consumer();
    consumer.assign(
        IntStream.range(0, KafkaWorkloads.PARALLELISM)
            .mapToObj(partition -> new TopicPartition(VIEW_TOPIC, partition))
            .toList());
    consumer.assignment().forEach(partition -> consumer.seek(partition, 0));
    tick(prices);
    for (int order = 0; order < bids.length; order++) {
      send(ORDERS_TOPIC, ORDER_ID + order + "}", orderFields(order) + "}");
    }
    producer.flush();
  }

  /** A string member of a flat JSON object. */
  static String text(String json, String name) {
    int start = json.indexOf('"' + name + "\":\"") + name.length() + 4;
    return json.substring(start, json.indexOf('"', start));
  }

  /** How many ticks have been sent. */
  long ticks() {
    return ticks;
  }

  /** How many records of the view have been read. */
  long rows() {
    return rows;
  }

  void tick(long count) {
    for (long end = ticks + count; ticks < end; ticks++) {
      String ric = "R" + ticks % prices;
      if (writesRows) {
        writeRows(ticks);
      } else {
        send(PRICES_TOPIC, ric, "{\"ric\":\"" + ric + '"' + priceFields(ticks / prices));
      }
      owed += FAN_OUT;
    }
  }

  /** Reads until every order's row shows the last tick of its price. */
  void awaitAll(Arrivals arrivals) {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (owed > 0) {
      if (Instant.now().isAfter(deadline)) {
        throw new IllegalStateException("the view is still behind after " + PATIENCE);
      }
      poll(Duration.ofMillis(100), arrivals);
    }
  }

  /**
   * Ticks at a rate for a time, and returns the 99th percentile of the time from a tick to a row.
   * That counts from when the tick was due, so a desk that falls behind hides no delay.
   */
  double p99Millis(double rate, double seconds) {
    long first = ticks;
    long started = System.nanoTime();
    long[] tenths = new long[1 << 21];
    Arrivals arrivals =
        tick -> {
          double delay = secondsSince(started) - (tick - first) / rate;
          tenths[(int) Math.min(tenths.length - 1, 10_000 * delay)]++;
        };
    for (double elapsed = 0; elapsed < seconds; elapsed = secondsSince(started)) {
      tick(first + 1 + (long) (elapsed * rate) - ticks);
      poll(Duration.ofMillis(1), arrivals);
    }
    awaitAll(arrivals);
    Arrays.parallelPrefix(tenths, Long::sum);
    return IntStream.range(0, tenths.length)
            .filter(bin -> tenths[bin] >= 0.99 * tenths[tenths.length - 1])
            .findFirst()
            .orElseThrow()
        / 10.0;
  }

  /** Stands in for a contender that takes no time. */
  void writeRowsItself() {
    writesRows = true;
    LongStream.range(0, ticks).forEach(this::writeRows);
  }

  private void writeRows(long tick) {
    for (int order = (int) (tick % prices); order < bids.length; order += prices) {
      send(
          VIEW_TOPIC,
          ORDER_ID + order + "}",
          new String(orders[order], UTF_8) + priceFields(tick / prices));
    }
  }

  private void poll(Duration wait, Arrivals arrivals) {
    for (ConsumerRecord<byte[], byte[]> record : consumer.poll(wait)) {
      rows++;
      byte[] row = record.value();
      int order = number(row, ORDER_ID.length());
      byte[] fields = orders[order];
      int bid = number(row, fields.length + BID.length());
      // Kafka Streams may send an order before it has read the price.
      if (bid < 0 && bids[order] < 0) {
        continue;
      }
      if (bid != lastBid) {
        lastBid = bid;
        lastPrice = priceFields(bid).getBytes(UTF_8);
      }
      if (bid < bids[order]
          || (long) bid * prices + order % prices >= ticks
          || !Arrays.equals(row, 0, fields.length, fields, 0, fields.length)
          || !Arrays.equals(row, fields.length, row.length, lastPrice, 0, lastPrice.length)) {
        throw new IllegalStateException("the view has the wrong row " + new String(row, UTF_8));
      }
      for (; bids[order] < bid; owed--) {
        arrivals.arrived((long) ++bids[order] * prices + order % prices);
      }
    }
  }

  /**
   * The digits at an offset, or -1. Rows are checked as bytes, to leave the cores to the contender.
   */
  private static int number(byte[] row, int offset) {
    int number = -1;
    for (int i = offset; i < row.length && row[i] >= '0' && row[i] <= '9'; i++) {
      number = 10 * Math.max(0, number) + row[i] - '0';
    }
    return number;
  }

  private String orderFields(int order) {
    return ORDER_ID
        + order
        + ",\"ric\":\"R"
        + order % prices
        + "\",\"quantity\":"
        + (order % 97 + 1) * 100;
  }

  private static String priceFields(long bid) {
    return BID + bid + ",\"ask\":" + (bid + 1) + "}";
  }

  private void send(String topic, String key, String value) {
    Future<RecordMetadata> unused =
        producer.send(new ProducerRecord<>(topic, key.getBytes(UTF_8), value.getBytes(UTF_8)));
  }

  @Override
  public void close() {
    producer.close();
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}
