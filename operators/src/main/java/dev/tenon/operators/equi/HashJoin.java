package dev.tenon.operators.equi;

import dev.tenon.operators.batch.block.BlockOutput;
import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.block.KeyedBatches;
import dev.tenon.operators.batch.spill.Spool;
import dev.tenon.operators.batch.spill.TaskMemory;
import dev.tenon.schemas.layout.JoinSide;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One task's Grace hash join: first all rows of the build side, then all of the probe side.
 *
 * <p>If the build rows do not fit in memory, both sides are split by key into files, and each pair
 * of files is joined in the same way. Where splitting does not help, because most rows have one
 * key, the build rows are taken a tableful at a time and the probe rows are read for each.
 */
final class HashJoin {
  /** Takes each row of a side once, when it is known which of them nothing matches. */
  interface Settler {
    void settle(KeyedBatch rows, BitSet unmatched);
  }

  private record Overflow(SpilledPartitions build, SpilledPartitions probe) {}

  private final TaskMemory memory;
  private final long heapBytes;
  private final JoinTable table;
  private final List<JoinTable.Stretch> stretches = new ArrayList<>();
  private final Function<KeyedBatch, BitSet> prober;
  private final Settler ofBuild;
  private final Settler ofProbe;
  private int round;
  private @Nullable Overflow overflow;

  /** The build rows are settled by the caller, since other tasks may have them too. */
  HashJoin(
      TaskMemory memory,
      long heapBytes,
      JoinInput build,
      PositionedResults results,
      Settler ofBuild) {
    JoinSide probe = build.side().other();
    this.memory = memory;
    this.heapBytes = heapBytes;
    this.table = new JoinTable(memory, build.codec(true));
    this.prober = results.prober(probe, table);
    this.ofBuild = ofBuild;
    this.ofProbe = results.settler(probe);
  }

  void build(KeyedBatch batch) {
    if (overflow == null && !add(batch)) {
      round++;
      SpilledPartitions build = new SpilledPartitions(memory, heapBytes, round);
      overflow = new Overflow(build, new SpilledPartitions(memory, heapBytes, round));
      drain((earlier, unmatched) -> build.add(earlier));
    }
    if (overflow != null) {
      overflow.build.add(batch);
    }
  }

  private boolean add(KeyedBatch batch) {
    JoinTable.Stretch stretch = table.add(batch);
    return stretch != null && stretches.add(stretch);
  }

  private void drain(Settler settler) {
    stretches.forEach(stretch -> settler.settle(table.batch(stretch), table.unmatched(stretch)));
    stretches.clear();
    table.clear();
  }

  void endBuild() {
    if (overflow == null) {
      table.index(stretches);
    } else {
      overflow.build.finish();
    }
  }

  void probe(KeyedBatch batch) {
    if (overflow == null) {
      ofProbe.settle(batch, prober.apply(batch));
    } else {
      overflow.probe.add(batch);
    }
  }

  /** Afterwards the join is empty, and can take other rows. */
  void finish() throws IOException {
    Overflow spilled = overflow;
    if (spilled == null) {
      drain(ofBuild);
      return;
    }
    overflow = null;
    spilled.probe.finish();
    long total = spilled.build.size();
    for (int i = 0; i < SpilledPartitions.COUNT; i++) {
      BlockOutput.checkCancelled();
      Spool build = spilled.build.get(i);
      if (build.size() > total / 4 * 3) {
        joinInPasses(build.batches(), spilled.probe.get(i));
      } else {
        joinAgain(build.batches(), spilled.probe.get(i).batches());
      }
    }
  }

  private void joinAgain(KeyedBatches build, KeyedBatches probe) throws IOException {
    for (KeyedBatch batch; (batch = build.next()) != null; ) {
      build(batch);
    }
    endBuild();
    for (KeyedBatch batch; (batch = probe.next()) != null; ) {
      probe(batch);
    }
    finish();
  }

  private void joinInPasses(KeyedBatches build, Spool probe) throws IOException {
    Spool unmatchedBefore = null;
    for (KeyedBatch next = build.next(); next != null; ) {
      while (next != null && add(next)) {
        next = build.next();
      }
      table.index(stretches);
      Spool unmatchedNow = memory.spoolOnDisk();
      KeyedBatches batches = probe.batches();
      KeyedBatch batch;
      for (int number = 0; (batch = batches.next()) != null; number++) {
        BlockOutput.checkCancelled();
        BitSet unmatched = prober.apply(batch);
        if (unmatchedBefore != null) {
          unmatched.and(BitSet.valueOf(unmatchedBefore.read(number)));
        }
        if (next == null) {
          ofProbe.settle(batch, unmatched);
        } else {
          unmatchedNow.add(unmatched.toByteArray());
        }
      }
      unmatchedBefore = unmatchedNow;
      drain(ofBuild);
    }
  }
}
