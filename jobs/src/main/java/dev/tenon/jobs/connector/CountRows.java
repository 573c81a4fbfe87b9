package dev.tenon.jobs.connector;

import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.rows.Tally;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Counts a table's rows as they pass, for the closing summary. */
public final class CountRows extends RichMapFunction<Block, Block> {
  private static final long serialVersionUID = 1L;

  private final String countAs;
  private transient Tally rows;

  private CountRows(String countAs) {
    this.countAs = countAs;
  }

  /** The name under which the rows that reach a join's left side are counted. */
  public static String left(String join) {
    return join + " left";
  }

  public static String right(String join) {
    return join + " right";
  }

  public static BatchTable of(BatchTable table, String countAs) {
    List<DataStream<Block>> branches = new ArrayList<>();
    for (DataStream<Block> blocks : table.branches()) {
      branches.add(
          blocks
              .map(new CountRows(countAs), Block.TYPE)
              .name("count")
              .setParallelism(blocks.getParallelism()));
    }
    return new BatchTable(table.name(), table.schema(), branches, table.inOrder(), table.size());
  }

  @Override
  public void open(OpenContext context) {
    rows = Tally.open(getRuntimeContext(), countAs, Tally.What.ROWS_OUT);
  }

  @Override
  public Block map(Block block) {
    rows.add(block.rowCount());
    return block;
  }
}
