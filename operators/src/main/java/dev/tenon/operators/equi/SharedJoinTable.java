package dev.tenon.operators.equi;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.spill.Spool;
import dev.tenon.operators.batch.spill.TaskMemory;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The build side of a broadcast join, once for all of the join's tasks in this process. Every task
 * is sent every block, and whichever has it first adds it. The table may use the memory of them
 * all, and if that is too little, its rows go to a file that each task then reads for itself.
 */
final class SharedJoinTable {
  private static final Map<Object, SharedJoinTable> IN_USE = new HashMap<>();
  private static final JoinTable.Stretch NO_ROWS = new JoinTable.Stretch(0, 0, 0);

  private final Object id;
  private final TaskMemory memory;
  private final JoinTable table;

  /** By the start of each block, its rows in the table. */
  private final Map<byte[], JoinTable.Stretch> blocks = new TreeMap<>(Arrays::compareUnsigned);

  private @Nullable Spool overflow;
  private boolean indexed;
  private int users;

  private SharedJoinTable(Object id, TaskMemory memory, EntryCodec codec) {
    this.id = id;
    this.memory = memory;
    this.table = new JoinTable(memory, codec);
  }

  /** Tasks that give equal ids must be sent the same blocks. Each calls {@link #leave} once. */
  static SharedJoinTable join(Object id, TaskMemory own, EntryCodec codec) {
    SharedJoinTable shared;
    synchronized (IN_USE) {
      shared = IN_USE.computeIfAbsent(id, absent -> new SharedJoinTable(id, own.shared(), codec));
      shared.users++;
    }
    synchronized (shared) {
      own.lendTo(shared.memory);
    }
    return shared;
  }

  /** Takes a block of a table that is in order, unless another task has given it. */
  synchronized void add(KeyedBatch batch) throws IOException {
    byte[] block = UnmatchedFlags.blockOf(batch);
    if (blocks.containsKey(block)) {
      return;
    }
    if (overflow == null) {
      JoinTable.Stretch stretch =
          table.add(table.codec().positioned() ? UnmatchedFlags.numbered(block, batch) : batch);
      if (stretch != null) {
        blocks.put(block, stretch);
        return;
      }
      overflow = spill();
    }
    overflow.add(UnmatchedFlags.numbered(block, batch).encode());
    blocks.put(block, NO_ROWS);
  }

  private Spool spill() throws IOException {
    Spool spool = memory.spoolOnDisk();
    for (Map.Entry<byte[], JoinTable.Stretch> block : blocks.entrySet()) {
      spool.add(
          UnmatchedFlags.numbered(block.getKey(), table.batch(block.setValue(NO_ROWS))).encode());
    }
    table.clear();
    memory.trim();
    return spool;
  }

  /** For a task that has given every block: the table, or null if its rows did not fit. */
  synchronized @Nullable JoinTable complete() {
    if (overflow == null && !indexed) {
      table.index(List.copyOf(blocks.values()));
      indexed = true;
    }
    return overflow == null ? table : null;
  }

  /** One block of the rows that did not fit, or null after the last. */
  synchronized @Nullable KeyedBatch overflowed(int index) throws IOException {
    return index < blocks.size() ? KeyedBatch.decode(requireNonNull(overflow).read(index)) : null;
  }

  /** For every block, the rows in the table that no task has matched so far. */
  List<UnmatchedFlags> unmatched() {
    return blocks.entrySet().stream()
        .map(block -> new UnmatchedFlags(block.getKey(), table.unmatched(block.getValue())))
        .toList();
  }

  /** The last task to leave frees the table. */
  void leave() throws IOException {
    synchronized (IN_USE) {
      if (--users > 0) {
        return;
      }
      IN_USE.remove(id);
    }
    memory.close();
  }
}
