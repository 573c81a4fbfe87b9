package dev.tenon.operators.batch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.SharedCluster;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.spill.TaskMemory;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.text.TextHints;
import dev.tenon.schemas.text.TextProfile;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.ValueReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.data.StringData;

/**
 * A job on the shared cluster whose tables are written as text: "1,x" is a row, "1," has a null.
 */
public final class BatchJob {
  private static final Map<UUID, Queue<Block>> RESULTS = new ConcurrentHashMap<>();

  private static final Map<UUID, List<Block>> SOURCES = new ConcurrentHashMap<>();

  private final List<UUID> sources = new ArrayList<>();
  private final StreamExecutionEnvironment env;
  private JobExecutionResult result;

  public BatchJob(int parallelism) {
    this(parallelism, BatchSettings.defaults());
  }

  public BatchJob(int parallelism, Configuration config) {
    env = SharedCluster.environment(parallelism, config);
  }

  /** Managed memory outside a job. */
  public static TaskMemory memory(long budget, Path folder) {
    return new TaskMemory(budget, folder.resolve("spill"));
  }

  public StreamExecutionEnvironment env() {
    return env;
  }

  /** Text columns with the types that their values have. */
  public static TableSchema schema(String label, String header, List<String> rows) {
    String[] names = header.split(",", -1);
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < names.length; i++) {
      TextProfile profile = new TextProfile(TextHints.NONE);
      for (String row : rows) {
        String field = row.split(",", -1)[i];
        if (!field.isEmpty()) {
          profile.add(field, 0);
        }
      }
      columns.add(profile.column(names[i], at -> label));
    }
    return TableSchema.of(label, columns);
  }

  /** The rows in blocks of a given length, each at the position of its number. */
  public static List<Block> blocks(TableSchema schema, List<String> rows, int blockRows) {
    List<Block> blocks = new ArrayList<>();
    Block.Builder builder = new Block.Builder(schema);
    RowWriter writer = new RowWriter(schema);
    KeyBuffer position = new KeyBuffer();
    for (int number = 0; number < rows.size(); number++) {
      String[] fields = rows.get(number).split(",", -1);
      writer.start();
      for (int i = 0; i < fields.length; i++) {
        writer.set(i, fields[i].isEmpty() ? null : StringData.fromString(fields[i]));
      }
      position.clear();
      position.putShortest(number);
      builder.add(position.array(), 0, position.length(), writer.finish());
      if ((number + 1) % blockRows == 0 || number == rows.size() - 1) {
        blocks.add(builder.take());
      }
    }
    return blocks;
  }

  public BatchTable table(String name, String header, String... rows) {
    return table(schema(name, header, List.of(rows)), List.of(rows));
  }

  /** A table whose blocks arrive in no order, over all tasks. */
  public BatchTable table(TableSchema schema, List<String> rows) {
    return inputs(List.of(schema), List.of(rows)).single(schema.label());
  }

  /** Many tables from one source. */
  public BatchInputs inputs(List<TableSchema> schemas, List<List<String>> tables) {
    List<BatchInputs.Input> inputs = new ArrayList<>();
    List<Block> all = new ArrayList<>();
    for (int input = 0; input < schemas.size(); input++) {
      List<String> rows = tables.get(input);
      for (Block block : blocks(schemas.get(input), rows, rows.size() / 7 + 1)) {
        all.add(block.ofInput(input));
      }
      inputs.add(
          new BatchInputs.Input(
              schemas.get(input).label(),
              schemas.get(input),
              new BatchTable.Size(rows.size(), 20L * rows.size())));
    }
    Collections.shuffle(all, new Random(all.size()));
    UUID id = UUID.randomUUID();
    SOURCES.put(id, all);
    sources.add(id);
    DataStream<Block> blocks =
        env.fromSequence(0, all.size())
            .filter(i -> i < SOURCES.get(id).size())
            .map(i -> SOURCES.get(id).get(i.intValue()), Block.TYPE);
    return new BatchInputs(inputs, blocks, true);
  }

  /** The same table, said to be of another size. */
  public static BatchTable seeming(long bytes, BatchTable table) {
    return new BatchTable(
        table.name(),
        table.schema(),
        table.blocks(),
        table.inOrder(),
        new BatchTable.Size(bytes / 20, bytes));
  }

  /** The table's rows in the order of their positions, once the job has run. */
  public Supplier<List<String>> collect(BatchTable table) {
    UUID id = UUID.randomUUID();
    Queue<Block> blocks = new ConcurrentLinkedQueue<>();
    RESULTS.put(id, blocks);
    table.blocks().filter(block -> RESULTS.get(id).add(block)).sinkTo(new DiscardingSink<>());
    return () -> {
      RESULTS.remove(id);
      return lines(table.schema(), blocks, table.inOrder());
    };
  }

  /** Also checks that positions are prefix-free, and that blocks said to be in order are. */
  public static List<String> lines(TableSchema schema, Collection<Block> blocks, boolean inOrder) {
    record Line(byte[] position, String text) {}
    Comparator<Line> byPosition = Comparator.comparing(Line::position, Arrays::compareUnsigned);
    List<ValueReader> readers =
        IntStream.range(0, schema.width()).mapToObj(i -> new ValueReader(schema, i)).toList();
    List<List<Line>> stretches = new ArrayList<>();
    for (Block block : blocks) {
      List<Line> stretch = new ArrayList<>();
      for (Block.Cursor rows = block.cursor(); rows.next(); ) {
        StringJoiner text = new StringJoiner(",");
        for (ValueReader reader : readers) {
          text.add(Objects.toString(reader.text(rows.row()), ""));
        }
        stretch.add(new Line(rows.position(), text.toString()));
      }
      assertThat(stretch).hasSize(block.rowCount()).isNotEmpty();
      stretches.add(stretch);
    }
    stretches.sort(Comparator.comparing(stretch -> stretch.get(0), byPosition));
    List<Line> lines = new ArrayList<>(stretches.stream().flatMap(List::stream).toList());
    if (!inOrder) {
      lines.sort(byPosition);
    }
    for (int i = 1; i < lines.size(); i++) {
      byte[] a = lines.get(i - 1).position;
      byte[] b = lines.get(i).position;
      int shared = Math.min(a.length, b.length);
      if (Arrays.compareUnsigned(a, 0, shared, b, 0, shared) >= 0) {
        throw new AssertionError("row " + i + " is out of order: " + lines.get(i).text);
      }
    }
    return lines.stream().map(Line::text).toList();
  }

  public void run() throws Exception {
    try {
      result = env.execute();
    } finally {
      sources.forEach(SOURCES::remove);
    }
  }

  public List<String> run(BatchTable table) throws Exception {
    Supplier<List<String>> rows = collect(table);
    run();
    return rows.get();
  }

  public Object accumulator(String name) {
    return result.getAllAccumulatorResults().get(name);
  }
}
