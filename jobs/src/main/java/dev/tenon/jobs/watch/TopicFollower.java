package dev.tenon.jobs.watch;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.TopicScan;
import dev.tenon.jobs.kafka.format.RecordDecoder;
import dev.tenon.jobs.kafka.format.RecordFormats;
import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.kafka.source.PutRules;
import dev.tenon.jobs.kafka.source.RowRecordHandler;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.types.Row;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table's committed changes from its topic, in this process. It outlasts a broker's
 * restart, takes up new partitions, and starts over when the topic has lost what it was reading.
 */
public final class TopicFollower implements AutoCloseable {
  private static final Duration SURVEY_EVERY = Duration.ofSeconds(2);
  private static final Duration SILENCE = Duration.ofSeconds(5);

  private final String topic;
  private final TableSchema schema;
  private final Reach reach;
  private final RecordDecoder decoder;
  private final PutRules rules;
  private final KeyEncoder keys;
  private final Map<ByteBuffer, PutRules.Row> rows = new HashMap<>();
  private final KafkaClients clients;
  private final TopicAdmin topics;
  private final Consumer<byte[], byte[]> consumer;
  private final ExecutorService surveyor = Executors.newSingleThreadExecutor();
  private final Map<TopicPartition, Long> starts =
      new TreeMap<>(Comparator.comparingInt(TopicPartition::partition));
  private final Set<TopicPartition> lost = new HashSet<>();
  private Survey atStart;
  private @Nullable CompletableFuture<Survey> survey;
  private Instant surveyed = Instant.now();
  private @Nullable String trouble;
  private boolean caughtUp;
  private long unreadable;
  private String firstFault = "";

  /** How many of each partition's newest offsets are read of a log. A changing table is whole. */
  public record Reach(long logOffsets) {
    public static final Reach WHOLE = new Reach(Long.MAX_VALUE);
    public static final Reach NEWEST = new Reach(LiveGrid.LOG_ROWS);
  }

  /** Takes a change to the table. */
  public interface Visitor {
    /** The timestamp is the record's, in milliseconds from 1970. */
    void visit(Change.Kind kind, BinaryRowData row, long timestamp) throws IOException;

    /** The rows so far no longer count, since the topic is about to be read again. */
    default void startOver() {}
  }

  /** What the topic was at one moment. */
  private record Survey(
      String id, Map<TopicPartition, Long> earliest, Map<TopicPartition, Long> ends) {}

  public TopicFollower(String name, KafkaTable table, LiveSettings settings, Reach reach) {
    topic = table.topic();
    schema = RecordFormats.schema(name, table);
    this.reach = schema.key().isEmpty() ? reach : Reach.WHOLE;
    decoder = RecordFormats.decoder(table, schema, settings.schemaRegistry());
    rules = RowRecordHandler.of(name, table, settings).rules();
    keys = KeyEncoder.of(schema, rules.isEmpty() ? new int[0] : schema.keyPositions());
    clients = new KafkaClients(settings);
    topics = clients.connect();
    try {
      atStart = survey();
      consumer = clients.consumer();
    } catch (RuntimeException e) {
      topics.close();
      throw e;
    }
    seekStarts();
  }

  public TableSchema schema() {
    return schema;
  }

  /** Shows the changes that arrive within a time. */
  public void pollFor(Duration time, Visitor visitor) throws IOException {
    long end = System.nanoTime() + time.toNanos();
    for (long left = time.toNanos(); left > 0; left = end - System.nanoTime()) {
      poll(Duration.ofNanos(left).plusMillis(1), visitor);
    }
  }

  /** Shows the next changes, and waits at most so long for the first. */
  public void poll(Duration wait, Visitor visitor) throws IOException {
    keepUpWithTopic(visitor);
    try {
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(wait)) {
        decode(record, visitor);
      }
    } catch (OffsetOutOfRangeException e) {
      lost.addAll(e.partitions());
      consumer.pause(e.partitions());
    } catch (KafkaException e) {
      throw clients.failure("read topic " + topic, e);
    }
  }

  /** Shows the changes that the topic held when this was opened, and no later ones. */
  public void readPresent(Visitor visitor) throws IOException {
    try (TopicScan scan = new TopicScan(clients)) {
      for (Map.Entry<TopicPartition, Long> start : starts.entrySet()) {
        scan.read(
            start.getKey(),
            start.getValue(),
            atStart.ends().getOrDefault(start.getKey(), 0L),
            record -> {
              decode(record, visitor);
              return true;
            });
      }
    }
  }

  /** Whether polling has shown all that the topic held when it began, or last started over. */
  public boolean isCaughtUp() {
    try {
      caughtUp =
          caughtUp
              || atStart.ends().entrySet().stream()
                  .allMatch(
                      end -> consumer.position(end.getKey(), Duration.ZERO) >= end.getValue());
    } catch (TimeoutException brokerIsAway) {
      return false;
    }
    return caughtUp;
  }

  /** Why no changes can arrive for now, if that is so. */
  public Optional<String> trouble() {
    return Optional.ofNullable(trouble);
  }

  /** A sentence about the records that could not be decoded, if there were any. */
  public Optional<String> faults() {
    return unreadable == 0
        ? Optional.empty()
        : Optional.of(
            "%d %s left out; %s"
                .formatted(unreadable, unreadable == 1 ? "record is" : "records are", firstFault));
  }

  private Survey survey() {
    List<TopicPartition> partitions = topics.partitions(topic);
    return new Survey(
        topics.id(topic), topics.earliest(partitions), topics.committedEnds(partitions));
  }

  /** The consumer says nothing of a broker that is away, or of records deleted behind it. */
  private void keepUpWithTopic(Visitor visitor) {
    Duration waited = Duration.between(surveyed, Instant.now());
    if (survey == null) {
      if (waited.compareTo(SURVEY_EVERY) >= 0) {
        survey = CompletableFuture.supplyAsync(this::survey, surveyor);
        surveyed = Instant.now();
      }
    } else if (survey.isDone()) {
      try {
        adjust(survey.join(), visitor);
        trouble = null;
      } catch (CompletionException e) {
        trouble = String.valueOf(requireNonNullElse(e.getCause(), e).getMessage());
      }
      survey = null;
    } else if (waited.compareTo(SILENCE) >= 0 && trouble == null) {
      trouble = "Kafka at %s does not answer".formatted(clients.address());
    }
  }

  private void adjust(Survey now, Visitor visitor) {
    boolean wholeLog = schema.key().isEmpty() && reach.equals(Reach.WHOLE);
    boolean newestWereCut =
        !reach.equals(Reach.WHOLE)
            && starts.entrySet().stream()
                .anyMatch(
                    start -> now.earliest().getOrDefault(start.getKey(), 0L) > start.getValue());
    if (!now.id().equals(atStart.id()) || newestWereCut || (!lost.isEmpty() && !wholeLog)) {
      visitor.startOver();
      rows.clear();
      atStart = now;
      caughtUp = false;
      unreadable = 0;
      seekStarts();
    } else if (!lost.isEmpty() || now.earliest().size() > starts.size()) {
      consumer.assign(now.earliest().keySet());
      now.earliest()
          .forEach(
              (partition, earliest) -> {
                if (starts.putIfAbsent(partition, earliest) == null || lost.contains(partition)) {
                  consumer.seek(partition, earliest);
                }
              });
    }
    lost.clear();
    consumer.resume(consumer.paused());
  }

  private void seekStarts() {
    starts.clear();
    starts.putAll(atStart.earliest());
    atStart
        .ends()
        .forEach((partition, end) -> starts.merge(partition, end - reach.logOffsets(), Math::max));
    consumer.assign(starts.keySet());
    starts.forEach(consumer::seek);
  }

  private void decode(ConsumerRecord<byte[], byte[]> record, Visitor visitor) throws IOException {
    List<Change> changes = new ArrayList<>(1);
    try {
      decoder.decode(record.key(), record.value(), change -> applyRules(change, changes));
    } catch (UserException e) {
      if (unreadable++ == 0) {
        firstFault =
            "topic %s, partition %d, offset %d: %s"
                .formatted(topic, record.partition(), record.offset(), e.getMessage());
      }
    }
    for (Change change : changes) {
      visitor.visit(change.kind(), Rows.wrap(change.row(), schema.width()), record.timestamp());
    }
  }

  private void applyRules(Change change, List<Change> changes) {
    byte[] row = change.row();
    if (!rules.isEmpty()) {
      KeyBuffer key = new KeyBuffer();
      keys.encode(Rows.wrap(row, schema.width()), key);
      if (change.kind() == Change.Kind.DELETE) {
        rows.remove(ByteBuffer.wrap(key.toBytes()));
      } else {
        row =
            rows.computeIfAbsent(ByteBuffer.wrap(key.toBytes()), absent -> rules.new Row())
                .put(row);
      }
    }
    if (row != null) {
      changes.add(change.withRow(row));
    }
  }

  @Override
  public void close() {
    surveyor.shutdownNow();
    topics.close();
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }
}
