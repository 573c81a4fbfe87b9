package dev.tenon.operators.equi;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.BlockOutput;
import dev.tenon.operators.batch.ExternalSorter;
import dev.tenon.operators.batch.KeyedBlock;
import dev.tenon.operators.batch.RowBlock;
import dev.tenon.operators.batch.TwoPhaseOperator;
import dev.tenon.schemas.layout.JoinLayout;
import dev.tenon.schemas.spec.JoinKind;
import java.io.IOException;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Drives a {@link HashJoin}. Its first input is the held side, and its second the streamed one. */
final class HashJoinOperator extends TwoPhaseOperator<KeyedBlock, RowBlock> {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final JoinLayout layout;
  private final JoinKind how;
  private final Strategy strategy;

  private transient BlockOutput rows;
  private transient BlockOutput votes;
  private transient JoinRows results;
  private transient HashJoin join;

  /** Puts each key's rows in order before they are held, so that matches come in order. */
  private transient @Nullable ExternalSorter heldInOrder;

  private transient @Nullable Stretches stretches;

  @SuppressWarnings("NullAway.Init")
  HashJoinOperator(String name, JoinLayout layout, JoinKind how, Strategy strategy) {
    this.name = name;
    this.layout = layout;
    this.how = how;
    this.strategy = strategy;
  }

  @Override
  public void open() throws Exception {
    super.open();
    rows = new BlockOutput(this::send);
    votes = new BlockOutput(block -> output.collect(Votes.TAG, new StreamRecord<>(block)));
    results = new JoinRows(layout, how, rows);
    Side held = strategy.held();
    join =
        HashJoin.create(
            workspace(),
            held,
            results,
            strategy.votes()
                ? Votes.caster(layout, how, held, votes)
                : (row, matched) -> results.settle(held, row, matched));
    heldInOrder =
        strategy.keepsOrder() && results.wantsPairs() ? ExternalSorter.onDisk(workspace()) : null;
  }

  @Override
  public void processElement1(StreamRecord<KeyedBlock> record) throws IOException {
    if (heldInOrder == null) {
      join.hold(record.getValue().rows());
    } else {
      heldInOrder.add(record.getValue());
    }
  }

  @Override
  protected void endFirst() throws IOException {
    if (heldInOrder != null) {
      join.hold(heldInOrder.sorted());
      heldInOrder = null;
    }
    join.endHeld();
    if (strategy.keepsOrder() && join.hasOverflowed()) {
      stretches = new Stretches(workspace(), layout.schema().width());
    }
  }

  @Override
  protected void processSecond(KeyedBlock block) throws IOException {
    if (stretches != null) {
      stretches.begin(results.positionOf(Side.LEFT, requireNonNull(block.rows().next())));
    }
    join.stream(block);
    if (strategy.keepsOrder()) {
      rows.flush();
    }
  }

  @Override
  protected void endSecond() throws IOException {
    join.finish();
    rows.flush();
    votes.flush();
    Stretches waiting = stretches;
    stretches = null;
    if (waiting != null) {
      waiting.sendTo(rows);
    }
    results.report(getRuntimeContext(), name);
  }

  private void send(RowBlock block) {
    if (stretches == null) {
      output.collect(new StreamRecord<>(block));
    } else {
      stretches.add(block);
    }
  }
}
