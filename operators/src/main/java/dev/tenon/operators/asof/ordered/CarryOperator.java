package dev.tenon.operators.asof.ordered;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.batch.spill.TwoPhaseOperator;
import dev.tenon.operators.rows.ColumnBatch;
import dev.tenon.operators.rows.Tallies;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Checks the ranges' reports against each other, and settles the blocks that waited for the rows of
 * earlier ranges.
 */
final class CarryOperator extends TwoPhaseOperator<RangeReport, Block, Block> {
  private static final long serialVersionUID = 1L;

  private final OrderedAsOf join;

  private transient List<RangeReport> reports;
  private transient Tallies tallies;
  private transient @Nullable Carry carry;

  /** What a range starts from. */
  private record Carry(int range, RightWindow rows, TimedBatch.Reader left) {}

  CarryOperator(OrderedAsOf join) {
    this.join = join;
  }

  @Override
  public void open() throws Exception {
    super.open();
    reports = new ArrayList<>();
    tallies = new Tallies(getRuntimeContext());
  }

  @Override
  public void processElement1(StreamRecord<RangeReport> record) {
    reports.add(record.getValue());
  }

  @Override
  protected void endFirst() {
    reports.sort(Comparator.comparingInt(RangeReport::range));
    RangeReport.verify(reports, join.ranges());
  }

  @Override
  protected void processSecond(Block block) {
    int range = block.input();
    if (carry == null || carry.range != range) {
      carry = carryInto(range);
    }
    Matches own = Matches.unpack(block.columns(), join);
    TimedBatch left = carry.left.read(own.left());
    List<Matches.Found> found = new ArrayList<>();
    for (Matches.Found inRange : own.found()) {
      found.add(settle(inRange, left.keys(), join.shifted(left.times(), found.size()), carry));
    }
    ColumnBatch rows = new Matches(own.left(), found).joined(join, left.times(), tallies);
    if (rows.rowCount() > 0) {
      output.collect(new StreamRecord<>(block.withColumns(rows).ofInput(0)));
    }
  }

  /** Takes a match from an earlier range wherever that is the better one. */
  private Matches.Found settle(Matches.Found own, int[] keys, long[] sought, Carry from) {
    int count = sought.length;
    long[] times = own.times().clone();
    int[] carried = new int[count];
    int[] chosen = new int[count];
    for (int row = 0; row < count; row++) {
      long time = sought[row];
      int earlier =
          join.mayHaveEarlierMatch(join.ranges().get(from.range), time, times[row])
              ? from.rows.find(keys[row], join.latestFor(time))
              : RightWindow.NO_ROW;
      boolean better = from.rows.time(earlier) > times[row];
      carried[row] = better ? earlier : RightWindow.NO_ROW;
      chosen[row] = better ? count + row : row;
      times[row] = better ? from.rows.time(earlier) : times[row];
    }
    ColumnBatch both =
        own.right().followedBy(RangeSweep.requireSmall(from.rows.gather(carried, count)));
    return new Matches.Found(both.gather(chosen, count), times);
  }

  private Carry carryInto(int range) {
    KeyNumbers numbers = new KeyNumbers();
    RightWindow rows = new RightWindow(join, numbers);
    KeyColumn keys = new KeyColumn(join.right(), numbers);
    for (RangeReport report : reports.subList(0, range)) {
      ColumnBatch carried = ColumnBatch.fromBytes(report.carry());
      if (carried.rowCount() > 0) {
        rows.appendCarried(carried, keys);
        rows.compact(0);
      }
      if (rows.bytes() > OrderedAsOf.HEAP_BUDGET) {
        throw OrderedAsOf.unfit("the keys do not fit in memory");
      }
    }
    return new Carry(range, rows, new TimedBatch.Reader(join.left(), numbers));
  }

  @Override
  protected void endSecond() {}

  @Override
  protected byte[] store(Block block) {
    return block.encode();
  }

  @Override
  protected Block restore(byte[] stored) {
    return Block.decode(stored);
  }
}
