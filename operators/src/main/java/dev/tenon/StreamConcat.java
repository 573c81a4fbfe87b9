package dev.tenon;

import dev.tenon.operators.batch.BatchInputs;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.batch.RowBlock;
import dev.tenon.operators.concat.Concats;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.Times;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Concat;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Collector;

/**
 * A concatenation of logs. Lining up columns needs no state, so each row goes through the batch
 * operator as a block of its own. Dropping repeats keeps every distinct row as a key in state.
 */
final class StreamConcat {
  private StreamConcat() {}

  static LiveTable of(LiveStep step, List<LiveTable> inputs, Concat spec) {
    Concat withRepeats =
        new Concat(spec.columns(), false, spec.backfill(), spec.sourceColumn(), spec.zone());
    BatchInputs blocks = BatchInputs.union(inputs.stream().map(StreamConcat::asBlocks).toList());
    // Only indexes give warnings, and a stream has none.
    BatchTable all = Concats.concat(step.name(), blocks, withRepeats, warning -> {});
    TableSchema schema = withCommonTime(all.schema(), inputs);
    int width = schema.width();
    DataStream<Change> rows =
        step.chain(
            "rows",
            all.blocks(),
            all.blocks()
                .map(
                    block -> {
                      RowBlock.Cursor row = block.cursor(width);
                      row.next();
                      return Change.put(Rows.bytes(row.row()));
                    },
                    Change.TYPE));
    if (spec.distinct()) {
      int[] compared = IntStream.range(0, width - (spec.sourceColumn() == null ? 0 : 1)).toArray();
      rows =
          step.chain(
              "distinct",
              rows,
              new ByColumns(schema, compared).partition(step, rows).filter(new FirstOfKey()));
    }
    return new LiveTable(
        step.name(),
        schema,
        step.chain("loaded", rows, rows.transform("loaded", Change.TYPE, new LoadedAtOnce())));
  }

  private static BatchInputs asBlocks(LiveTable log) {
    if (log.isChanging()) {
      throw new UserException(
              "cannot concatenate the stream %s: it has a key, so its rows change"
                  .formatted(log.name()))
          .hint("use merge, or Flink's UNION ALL");
    }
    int width = log.schema().width();
    SingleOutputStreamOperator<RowBlock> blocks =
        log.changes()
            .flatMap(
                (Change change, Collector<RowBlock> out) -> {
                  if (change.kind() == Change.Kind.PUT) {
                    RowBlock.Builder block = new RowBlock.Builder();
                    block.add(change.row(), 0, 0, Rows.wrap(change.row(), width));
                    out.collect(block.take(0));
                  }
                },
                RowBlock.TYPE)
            .name(log.name() + ": blocks");
    return BatchInputs.of(
        new BatchTable(log.name(), log.schema(), blocks, false, BatchTable.Size.UNKNOWN));
  }

  /** Watermarks hold for the result only if all inputs' speak of one column, on one clock. */
  private static TableSchema withCommonTime(TableSchema result, List<LiveTable> inputs) {
    String time = inputs.get(0).schema().time();
    if (time == null || inputs.stream().anyMatch(input -> !time.equals(input.schema().time()))) {
      return result;
    }
    long clocks =
        inputs.stream()
            .map(LiveTable::schema)
            .map(input -> Times.isZoned(input.column(input.names().indexOf(time)).type()))
            .distinct()
            .count();
    return clocks == 1 ? result.withTime(time) : result;
  }

  private static final class FirstOfKey
      extends org.apache.flink.api.common.functions.RichFilterFunction<Change> {
    private static final long serialVersionUID = 1L;

    private transient ValueState<Boolean> seen;

    @Override
    public void open(OpenContext context) {
      seen = getRuntimeContext().getState(new ValueStateDescriptor<>("seen", Types.BOOLEAN));
    }

    @Override
    public boolean filter(Change change) throws IOException {
      boolean first = seen.value() == null;
      if (first) {
        seen.update(true);
      }
      return first;
    }
  }

  /** A log has no first load to wait for. */
  private static final class LoadedAtOnce extends AbstractStreamOperator<Change>
      implements OneInputStreamOperator<Change, Change> {
    private static final long serialVersionUID = 1L;

    @Override
    public void open() {
      output.collect(new StreamRecord<>(Change.LOADED));
    }

    @Override
    public void processElement(StreamRecord<Change> element) {
      output.collect(element);
    }
  }
}
