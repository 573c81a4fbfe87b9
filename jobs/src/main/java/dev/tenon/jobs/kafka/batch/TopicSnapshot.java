package dev.tenon.jobs.kafka.batch;

import dev.tenon.jobs.connector.BatchScope;
import dev.tenon.jobs.kafka.KafkaClients;
import dev.tenon.jobs.kafka.TopicAdmin;
import dev.tenon.jobs.kafka.TopicScan;
import dev.tenon.jobs.kafka.options.KafkaTable;
import dev.tenon.jobs.kafka.source.ChangeBlock;
import dev.tenon.jobs.kafka.source.PutRules;
import dev.tenon.jobs.kafka.source.RowRecordHandler;
import dev.tenon.jobs.kafka.source.TopicExtent;
import dev.tenon.jobs.pipeline.LiveSettings;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.BlockOutput;
import dev.tenon.operators.batch.block.KeyReader;
import dev.tenon.operators.batch.block.KeyedBatches;
import dev.tenon.operators.batch.block.KeyedCursor;
import dev.tenon.operators.batch.shuffle.SortKeys;
import dev.tenon.operators.batch.sort.Sorting;
import dev.tenon.operators.batch.sort.Sweep;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.rows.Rows;
import dev.tenon.operators.rows.Tally;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.types.Row;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A topic as it stood at its {@code as-of} time: each partition up to its first record that is
 * stamped later. Rows are ordered by partition, then offset.
 */
public final class TopicSnapshot {
  private static final int TYPICAL_ROW_BYTES = 128;

  private final String name;
  private final String topic;
  private final KafkaClients clients;
  private final RowRecordHandler intake;
  private final TopicExtent extent;

  private TopicSnapshot(String name, KafkaTable table, LiveSettings settings, TopicExtent extent) {
    this.name = name;
    this.topic = table.topic();
    this.clients = new KafkaClients(settings);
    this.intake = RowRecordHandler.of(name, table, settings);
    this.extent = extent;
  }

  /** Asks the brokers which records belong to the table. */
  public static TopicSnapshot open(String name, KafkaTable table, LiveSettings settings) {
    KafkaClients clients = new KafkaClients(settings);
    try (TopicAdmin topics = clients.connect()) {
      return new TopicSnapshot(
          name, table, settings, new AsOfExtent(clients, topics, table).find());
    }
  }

  /** The table without rows, for a plan that is only looked at. */
  public static TopicSnapshot unopened(String name, KafkaTable table, LiveSettings settings) {
    return new TopicSnapshot(name, table, settings, TopicExtent.MISSING);
  }

  Map<String, Object> report() {
    List<Map<String, Object>> offsets = new ArrayList<>();
    for (int partition = 0; partition < extent.ends().size(); partition++) {
      offsets.add(
          new TreeMap<>(
              Map.of(
                  "partition",
                  partition,
                  "start",
                  extent.firsts().get(partition),
                  "end",
                  extent.ends().get(partition))));
    }
    return new TreeMap<>(Map.of("name", name, "topic", topic, "offsets", offsets));
  }

  /** The table; with a key, the current row of each key. */
  public BatchTable read(BatchScope scope) {
    long records = 0;
    for (int partition = 0; partition < extent.ends().size(); partition++) {
      records += Math.max(0, extent.ends().get(partition) - extent.firsts().get(partition));
    }
    BatchTable.Size size = new BatchTable.Size(records, records * TYPICAL_ROW_BYTES);
    String countAs = scope.addInput(intake.schema(), size, report());
    DataStream<Block> blocks =
        scope
            .env()
            .fromSequence(0, Math.max(0, extent.ends().size() - 1))
            .name(topic)
            .flatMap(new ReadPartition(clients, topic, extent, intake, countAs), Block.TYPE)
            .name("read " + name);
    TableSchema schema = intake.schema();
    if (schema.key().isEmpty()) {
      return new BatchTable(name, schema, blocks, true, size);
    }
    DataStream<Block> current =
        new Sorting(
                name + ": current", schema, new CurrentRows(topic, schema.width(), intake.rules()))
            .byHash(
                new BatchTable(name, schema, blocks, true, size),
                SortKeys.of(KeyReader.of(schema, schema.keyPositions())));
    return new BatchTable(name, schema, current, false, size);
  }

  /** Goes through each key's records in order, as a live job does. */
  private record CurrentRows(String topic, int width, PutRules rules) implements Sweep {
    @Override
    public void run(List<KeyedBatches> sorted, Sweep.Task task) throws IOException {
      KeyedCursor records = new KeyedCursor(sorted.get(0));
      for (boolean more = records.next(); more; ) {
        PutRules.Row row = rules.new Row();
        byte[] current = null;
        byte[] origin = {};
        do {
          byte[] position = records.batch().positions().bytes(records.index());
          if (position[position.length - 1] == ReadPartition.DELETE) {
            row = rules.new Row();
            current = null;
          } else {
            byte[] made = put(row, records.row(), position);
            current = made == null ? current : made;
            origin = made == null ? origin : position;
          }
          more = records.next();
        } while (!records.startsKey());
        if (current != null) {
          task.output().add(origin, 0, origin.length, Rows.wrap(current, width));
        }
      }
    }

    private byte @Nullable [] put(PutRules.Row row, BinaryRowData record, byte[] position) {
      try {
        return row.put(Rows.bytes(record));
      } catch (UserException e) {
        ByteBuffer place = ByteBuffer.wrap(position);
        throw e.at(place(topic, place.getInt(), place.getLong()));
      }
    }
  }

  private static String place(String topic, int partition, long offset) {
    return "topic %s, partition %d, offset %d".formatted(topic, partition, offset);
  }

  /** A position is partition, offset and one byte that tells a put from a delete. */
  private static final class ReadPartition extends RichFlatMapFunction<Long, Block> {
    static final byte DELETE = 0;
    static final byte PUT = 1;
    private static final long serialVersionUID = 1L;

    private final KafkaClients clients;
    private final String topic;
    private final TopicExtent extent;
    private final RowRecordHandler intake;
    private final String countAs;
    private transient Tally rows;

    ReadPartition(
        KafkaClients clients,
        String topic,
        TopicExtent extent,
        RowRecordHandler intake,
        String countAs) {
      this.clients = clients;
      this.topic = topic;
      this.extent = extent;
      this.intake = intake;
      this.countAs = countAs;
    }

    @Override
    public void open(OpenContext context) {
      rows = Tally.open(getRuntimeContext(), countAs, Tally.What.ROWS_IN);
    }

    @Override
    public void flatMap(Long number, Collector<Block> out) throws IOException {
      int partition = number.intValue();
      BlockOutput blocks = new BlockOutput(intake.schema(), out::collect);
      ByteBuffer position = ByteBuffer.allocate(Integer.BYTES + Long.BYTES + 1);
      try (TopicScan scan = new TopicScan(clients)) {
        scan.read(
            new TopicPartition(topic, partition),
            extent.firsts().get(partition),
            extent.ends().get(partition),
            record -> {
              for (Change change : decode(record)) {
                position
                    .clear()
                    .putInt(partition)
                    .putLong(record.offset())
                    .put(change.kind() == Change.Kind.PUT ? PUT : DELETE);
                blocks.add(
                    position.array(),
                    0,
                    position.capacity(),
                    Rows.wrap(change.row(), intake.schema().width()));
                rows.add(1);
              }
              return true;
            });
      }
      blocks.flush();
    }

    private List<Change> decode(ConsumerRecord<byte[], byte[]> record) throws IOException {
      List<Change> changes = new ArrayList<>(1);
      try {
        ChangeBlock block = new ChangeBlock(1);
        intake.take(record, 0, true, null, block);
        block.forEach(changes::add);
        return changes;
      } catch (UserException e) {
        throw e.at(place(topic, record.partition(), record.offset()));
      }
    }
  }
}
