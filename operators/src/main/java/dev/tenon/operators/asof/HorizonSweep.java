package dev.tenon.operators.asof;

import dev.tenon.operators.batch.BlockOutput;
import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.Sweep;
import dev.tenon.operators.rows.RowView;
import dev.tenon.operators.rows.Tally;
import dev.tenon.operators.series.SeriesSweep;
import dev.tenon.operators.series.SortedRow;
import dev.tenon.operators.series.TimeAxis;
import dev.tenon.operators.series.TimedRow;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** One pass of a batch as-of join with horizons. Each horizon walks the key's right rows once. */
final class HorizonSweep extends SeriesSweep {
  private final BoundAsOf join;
  private final BlockOutput output;
  private final AsOfRules<TimedRow> rules;
  private final AsOfJoiner joiner;
  private final RowView view;
  private final Tally unmatched;
  private final List<Walk> walks;

  HorizonSweep(String name, BoundAsOf join, Sweep.Task task) {
    super(join.sides(), task.workspace());
    this.join = join;
    this.output = task.output();
    this.rules = new AsOfRules<>(join, new TimedFacts(join));
    this.joiner = new AsOfJoiner(join);
    this.view = new RowView(join.layout().right().width());
    this.unmatched = Tally.open(task.runtime(), name, Tally.What.UNMATCHED_LEFT);
    this.walks = Stream.generate(Walk::new).limit(join.matchCount()).toList();
  }

  /** How far one horizon has come. */
  private final class Walk {
    private final AsOfRules.Carry<TimedRow> carry = new AsOfRules.Carry<>();
    private long next;

    @Nullable TimedRow match(TimedRow left) {
      TimedRow ahead = null;
      for (; next < rights.end(); next++) {
        SortedRow right = rights.get(next);
        if (TimeAxis.compare(right.point(), left.point()) > 0) {
          ahead = right;
          break;
        }
        rules.pass(carry, right);
      }
      TimedRow behind = rules.behind(carry, left);
      return rules.match(left, behind, rules.looksAhead(left, behind) ? ahead : null);
    }
  }

  @Override
  protected void takeLeft(KeyedRow row, BinaryRowData fields, @Nullable Object point) {
    joiner.start(fields);
    for (int horizon = 0; point != null && horizon < walks.size(); horizon++) {
      TimedRow match = walks.get(horizon).match(new TimedFacts.Probe(join.shifted(point, horizon)));
      if (match != null) {
        joiner.add(horizon, match.row(view));
      }
    }
    unmatched.add(joiner.hasMatch() ? 0 : 1);
    BinaryRowData joined = joiner.finish();
    if (joined != null) {
      output.add(row, joined);
    }
  }

  @Override
  protected void endKey() {
    for (Walk walk : walks) {
      walk.carry.set(null, null);
      walk.next = rights.end();
    }
  }
}
