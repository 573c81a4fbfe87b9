package dev.tenon.operators.timeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.SharedCluster;
import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchSettings;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.text.TextParser;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.ValueReader;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/**
 * Small typed tables for tests of the time operators. A timestamp is written as milliseconds since
 * 1970.
 */
public final class TimeTables {
  private TimeTables() {}

  /** A schema from text such as {@code t TIMESTAMP(9), k STRING}. */
  public static TableSchema schema(String label, String columns) {
    return TableSchema.of(
        label,
        (RowType)
            LogicalTypeParser.parse("ROW<" + columns + ">", TimeTables.class.getClassLoader()));
  }

  /** A row from values between commas; an empty one is null. */
  public static byte[] row(TableSchema schema, String values) {
    String[] fields = values.split(",", -1);
    RowWriter writer = new RowWriter(schema);
    writer.start();
    for (int i = 0; i < fields.length; i++) {
      LogicalType type = schema.column(i).storedType();
      if (type.is(LogicalTypeFamily.TIMESTAMP) && fields[i].matches("-?[\\d.]+")) {
        long nanos = new BigDecimal(fields[i]).movePointRight(6).longValueExact();
        writer.set(
            i,
            TimestampData.fromEpochMillis(
                Math.floorDiv(nanos, 1_000_000), Math.floorMod(nanos, 1_000_000)));
      } else if (!fields[i].isEmpty()) {
        writer.set(i, TextParser.parse(fields[i], type, TextForm.of(TextForm.Kind.DECLARED)));
      }
    }
    return writer.toBytes();
  }

  /** The reverse of {@link #row}; times from 1971 on are written out. */
  public static String print(TableSchema schema, RowData row) {
    List<String> fields = new ArrayList<>();
    for (int i = 0; i < schema.width(); i++) {
      ValueReader reader = new ValueReader(schema, i);
      if (reader.stored(row) instanceof TimestampData time
          && Math.abs(time.getMillisecond()) < 31_000_000_000L) {
        fields.add(millis(time.getMillisecond() * 1_000_000 + time.getNanoOfMillisecond()));
      } else {
        fields.add(Objects.toString(reader.text(row), ""));
      }
    }
    return String.join(",", fields);
  }

  /** A row that a reject holds as JSON, as {@link #print} gives it. */
  public static String fromJson(String json) {
    return Pattern.compile("\"[^\"]*\":(?:null|\"([^\"]*)\"|([^,}]*))")
        .matcher(json)
        .results()
        .map(field -> Objects.toString(field.group(1), Objects.toString(field.group(2), "")))
        .map(
            text ->
                text.matches("19(69|70)-.*")
                    ? millis(
                        Duration.between(LocalDate.EPOCH.atStartOfDay(), LocalDateTime.parse(text))
                            .toNanos())
                    : text)
        .collect(Collectors.joining(","));
  }

  public static String millis(long nanos) {
    return BigDecimal.valueOf(nanos, 6).stripTrailingZeros().toPlainString();
  }

  public static StreamExecutionEnvironment batchEnvironment(int parallelism) {
    return SharedCluster.environment(parallelism, BatchSettings.defaults());
  }

  /** The rows in blocks of a given length, or in one that is empty. */
  public static List<Block> blocks(TableSchema schema, List<String> rows, int blockRows) {
    List<Block> blocks = new ArrayList<>();
    Block.Builder builder = new Block.Builder(schema);
    KeyBuffer position = new KeyBuffer();
    for (int i = 0; i < rows.size(); i++) {
      position.clear();
      position.putShortest(i);
      builder.add(
          position.array(),
          0,
          position.length(),
          Rows.wrap(row(schema, rows.get(i)), schema.width()));
      if ((i + 1) % blockRows == 0) {
        blocks.add(builder.take());
      }
    }
    if (!builder.isEmpty() || blocks.isEmpty()) {
      blocks.add(builder.take());
    }
    return blocks;
  }

  /** A table whose blocks are spread over the tasks. */
  public static BatchTable table(
      StreamExecutionEnvironment env, TableSchema schema, List<String> rows) {
    List<Block> blocks = blocks(schema, rows, 1 + rows.size() / 5);
    Collections.reverse(blocks);
    DataStream<Block> stream =
        env.fromData(blocks, Block.TYPE).rebalance().map(block -> block, Block.TYPE);
    return new BatchTable(schema.label(), schema, stream, true, BatchTable.Size.UNKNOWN);
  }

  public static List<String> run(BatchTable table) throws Exception {
    return run(List.of(table)).get(0);
  }

  /** Runs one job, and gives each table's rows in the order of their positions. */
  public static List<List<String>> run(List<BatchTable> tables) throws Exception {
    List<TreeMap<byte[], String>> rows = new ArrayList<>();
    tables.forEach(table -> rows.add(new TreeMap<>(Arrays::compareUnsigned)));
    for (Block block :
        BatchInputs.union(tables.stream().map(BatchInputs::of).toList())
            .blocks()
            .executeAndCollect(10_000)) {
      TableSchema schema = tables.get(block.input()).schema();
      for (Block.Cursor cursor = block.cursor(); cursor.next(); ) {
        assertThat(rows.get(block.input()).put(cursor.position(), print(schema, cursor.row())))
            .isNull();
      }
    }
    return rows.stream().map(sorted -> List.copyOf(sorted.values())).toList();
  }

  public static List<byte[]> rows(TableSchema schema, String... rows) {
    return List.of(rows).stream().map(row -> row(schema, row)).toList();
  }
}
