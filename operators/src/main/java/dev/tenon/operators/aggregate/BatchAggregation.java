package dev.tenon.operators.aggregate;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.Block;
import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.KeyedRows;
import dev.tenon.operators.batch.RowKey;
import dev.tenon.operators.batch.Shuffle;
import dev.tenon.operators.batch.Sorting;
import dev.tenon.operators.batch.Sweep;
import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyBuffer;
import java.io.IOException;
import java.io.Serializable;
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
    RowKey group =
        (row, key) -> {
          byte[] bytes = row.row().getBinary(0);
          key.putBytes(bytes, 0, bytes.length);
          return bytes.length;
        };
    DataStream<Block> groups =
        Sorting.sweep(
            name + ": aggregate",
            Shuffle.byHash(
                name,
                new BatchTable(name, PartialAggregation.SCHEMA, partials, false, table.size()),
                group),
            (sorted, task) -> merge(rule, sorted, task));
    return new BatchTable(name, rule.result(), groups, false, table.size());
  }

  private static void merge(Rule rule, KeyedRows sorted, Sweep.Task task) throws IOException {
    Supplier<GroupAccumulators> summaries = rule.aggregates().summaries();
    RowWriter result = new RowWriter(rule.result());
    BinaryRowData fields = new BinaryRowData(PartialAggregation.SCHEMA.width());
    KeyedRow first = new KeyedRow();
    for (KeyedRow row = sorted.next(); row != null; ) {
      GroupAccumulators summary = summaries.get();
      for (first.copyFrom(row); row != null && row.hasKeyOf(first); row = sorted.next()) {
        summary.merge(new DataInputDeserializer(row.row(fields).getBinary(1)));
      }
      result.start();
      rule.finish(first.row(fields).getBinary(0), summary, result);
      task.output().add(first.bytes(), first.keyOffset(), first.keyLength(), result.finish());
    }
  }
}
