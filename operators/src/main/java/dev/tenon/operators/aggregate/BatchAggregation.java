package dev.tenon.operators.aggregate;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.block.KeyVector;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.block.KeyedBatches;
import dev.tenon.operators.batch.block.KeyedCursor;
import dev.tenon.operators.batch.block.PackedRows;
import dev.tenon.operators.batch.shuffle.SortKeys;
import dev.tenon.operators.batch.sort.Sorting;
import dev.tenon.operators.batch.sort.Sweep;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.binary.BinaryRowData;

/** Aggregates a table that ends: first where its rows are read, and then group by group. */
public final class BatchAggregation {
  /** For a plan: how this works, and what bounds its memory. */
  public static final String METHOD =
      "aggregates where the rows are read, then sorts the partial results, spilling to disk";

  /** What a step makes of its input's rows. */
  public interface Rule extends Serializable {
    TableSchema input();

    TableSchema result();

    Aggregates aggregates();

    /**
     * Says where a row belongs, or returns false if it is in no group.
     *
     * @param group takes bytes whose order is that of the result
     * @param order takes bytes that order the group's rows ahead of their input order
     */
    boolean place(BinaryRowData row, KeyBuffer group, KeyBuffer order);

    /** Sets the fields of a group's row. */
    void finish(byte[] group, GroupAccumulators summary, RowWriter result);
  }

  private BatchAggregation() {}

  public static BatchTable run(String name, BatchTable table, Rule rule) {
    DataStream<Block> partials =
        table
            .blocks()
            .transform(
                name + ": partial aggregates", Block.TYPE, new PartialAggregation(name, rule))
            .setParallelism(table.blocks().getParallelism());
    SortKeys byGroup = block -> KeyedBatch.of(block, groups(block.columns()));
    DataStream<Block> groups =
        new Sorting(
                name + ": aggregate", rule.result(), (sorted, task) -> merge(rule, sorted, task))
            .byHash(
                new BatchTable(name, PartialAggregation.SCHEMA, partials, false, table.size()),
                byGroup);
    return new BatchTable(name, rule.result(), groups, false, table.size());
  }

  private static KeyVector groups(ColumnBatch partials) {
    PackedRows rows = new PackedRows(partials.select(new int[] {0}));
    return KeyVector.of(
        partials.rowCount(),
        (row, key) -> {
          byte[] group = rows.row(row).getBinary(0);
          key.putBytes(group, 0, group.length);
          return true;
        });
  }

  private static void merge(Rule rule, List<KeyedBatches> sorted, Sweep.Task task)
      throws IOException {
    Supplier<GroupAccumulators> summaries = rule.aggregates().summaries();
    RowWriter result = new RowWriter(rule.result());
    KeyedCursor partials = new KeyedCursor(sorted.get(0));
    for (boolean more = partials.next(); more; ) {
      byte[] group = partials.row().getBinary(0);
      GroupAccumulators summary = summaries.get();
      do {
        summary.merge(new DataInputDeserializer(partials.row().getBinary(1)));
        more = partials.next();
      } while (!partials.startsKey());
      result.start();
      rule.finish(group, summary, result);
      task.output().add(group, 0, group.length, result.finish());
    }
  }
}
