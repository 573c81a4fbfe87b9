package dev.tenon.operators.equi;

import dev.tenon.operators.batch.KeyedBlock;
import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.KeyedRows;
import dev.tenon.operators.batch.Spool;
import dev.tenon.operators.batch.TaskMemory;
import dev.tenon.schemas.layout.JoinSide;
import java.io.IOException;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * One task's share of a join: first all held rows, then all streamed rows.
 *
 * <p>If the held rows do not fit in memory, both sides are split by key into files, and each pair
 * of files is joined in the same way. Where splitting does not help, because most rows have one
 * key, the held rows are taken a tableful at a time and the streamed ones are read for each.
 */
final class HashJoin {
  private final TaskMemory workspace;
  private final JoinTable table;
  private final BlockMatcher matcher;
  private final JoinTable.Visitor settleHeld;
  private final int round;
  private final BitSet noneMatched = new BitSet();
  private @Nullable Overflow overflow;

  private record Overflow(SpilledPartitions held, SpilledPartitions streamed) {}

  /** Each held row goes to {@code settleHeld} once, when all its matches have been seen. */
  static HashJoin create(
      TaskMemory workspace, JoinSide held, JoinRows results, JoinTable.Visitor settleHeld) {
    JoinTable table = new JoinTable(workspace);
    return new HashJoin(workspace, table, new BlockMatcher(table, held, results), settleHeld, 1);
  }

  private HashJoin(
      TaskMemory workspace,
      JoinTable table,
      BlockMatcher matcher,
      JoinTable.Visitor settleHeld,
      int round) {
    this.workspace = workspace;
    this.table = table;
    this.matcher = matcher;
    this.settleHeld = settleHeld;
    this.round = round;
  }

  void hold(KeyedRows rows) throws IOException {
    for (KeyedRow row = rows.next(); row != null; row = rows.next()) {
      if (row.keyLength() == 0) {
        settleHeld.accept(row, false);
      } else if (overflow != null) {
        overflow.held.add(row);
      } else if (!table.add(row)) {
        SpilledPartitions held = new SpilledPartitions(workspace, round);
        overflow = new Overflow(held, new SpilledPartitions(workspace, round));
        table.drain((earlier, matched) -> held.add(earlier));
        held.add(row);
      }
    }
  }

  void endHeld() throws IOException {
    if (overflow == null) {
      table.index();
    } else {
      overflow.held.finish();
    }
  }

  /** Whether results come only at the end, and in no order. Otherwise they follow the blocks. */
  boolean hasOverflowed() {
    return overflow != null;
  }

  void stream(KeyedBlock block) throws IOException {
    if (overflow == null) {
      matcher.match(block, noneMatched, true);
      return;
    }
    KeyedRows rows = block.rows();
    for (KeyedRow row = rows.next(); row != null; row = rows.next()) {
      overflow.streamed.add(row);
    }
  }

  void finish() throws IOException {
    if (overflow == null) {
      table.drain(settleHeld);
      return;
    }
    overflow.streamed.finish();
    long total = overflow.held.size();
    for (int i = 0; i < SpilledPartitions.COUNT; i++) {
      Spool held = overflow.held.get(i);
      if (held.size() > total / 4 * 3) {
        joinInPasses(held, overflow.streamed.get(i));
      } else {
        joinAgain(held, overflow.streamed.get(i));
      }
    }
  }

  private void joinAgain(Spool held, Spool streamed) throws IOException {
    HashJoin part = new HashJoin(workspace, table, matcher, settleHeld, round + 1);
    part.hold(held.rows());
    part.endHeld();
    for (int i = 0; i < streamed.blockCount(); i++) {
      part.stream(streamed.block(i));
    }
    part.finish();
  }

  private void joinInPasses(Spool held, Spool streamed) throws IOException {
    KeyedRows rows = held.rows();
    Spool earlierMarks = null;
    for (KeyedRow row = rows.next(); row != null; ) {
      while (row != null && table.add(row)) {
        row = rows.next();
      }
      table.index();
      Spool marks = workspace.spoolOnDisk();
      for (int i = 0; i < streamed.blockCount(); i++) {
        BitSet matched =
            earlierMarks == null ? new BitSet() : BitSet.valueOf(earlierMarks.block(i).bytes());
        matcher.match(streamed.block(i), matched, row == null);
        marks.add(new KeyedBlock(0, matched.toByteArray()));
      }
      earlierMarks = marks;
      table.drain(settleHeld);
    }
  }
}
