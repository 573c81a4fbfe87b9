package dev.tenon.operators.equi;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.KeyedBlock;
import dev.tenon.operators.batch.KeyedRow;
import dev.tenon.operators.batch.KeyedRows;
import dev.tenon.operators.batch.Spool;
import dev.tenon.operators.batch.TaskMemory;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The held side of a broadcast join, once for all of the join's tasks in this process. Every task
 * is sent every block, and whichever has it first adds it. The table may use the memory of them
 * all, and if that is too little, its rows go to a file that each task then reads for itself.
 */
final class SharedJoinTable {
  private static final Map<Object, SharedJoinTable> IN_USE = new HashMap<>();

  private final Object id;
  private final TaskMemory workspace;
  private final JoinTable table;
  private final Map<byte[], JoinTable.Stretch> blocks = new TreeMap<>(Arrays::compareUnsigned);
  private @Nullable Spool overflow;
  private boolean complete;
  private int users;

  private SharedJoinTable(Object id, TaskMemory workspace) {
    this.id = id;
    this.workspace = workspace;
    this.table = new JoinTable(workspace);
  }

  /** Tasks that give equal ids must be sent the same blocks. Each calls {@link #leave} once. */
  static SharedJoinTable join(Object id, TaskMemory own) {
    SharedJoinTable shared;
    synchronized (IN_USE) {
      shared = IN_USE.computeIfAbsent(id, absent -> new SharedJoinTable(id, own.shared()));
      shared.users++;
    }
    synchronized (shared) {
      own.lendTo(shared.workspace);
    }
    return shared;
  }

  /** Takes a block of a table that is in order, unless another task has given it. */
  synchronized void add(KeyedBlock block) throws IOException {
    KeyedRows rows = block.rows();
    KeyedRow row = requireNonNull(rows.next());
    byte[] position = UnmatchedFlags.blockOf(row);
    if (blocks.containsKey(position)) {
      return;
    }
    long start = table.end();
    for (; row != null; row = rows.next()) {
      if (overflow == null && !table.add(row)) {
        Spool spool = workspace.spoolOnDisk();
        table.drain((earlier, matched) -> spool.add(earlier));
        workspace.trim();
        overflow = spool;
      }
      if (overflow != null) {
        overflow.add(row);
      }
    }
    blocks.put(position, new JoinTable.Stretch(start, table.end()));
  }

  /** For a task that has given every block: the table, or null if its rows did not fit. */
  synchronized @Nullable JoinTable complete() throws IOException {
    if (!complete && overflow != null) {
      overflow.finish();
    } else if (!complete) {
      table.index(blocks.values());
    }
    complete = true;
    return overflow == null ? table : null;
  }

  /** One block of the rows that did not fit, or null after the last. */
  synchronized @Nullable KeyedBlock overflowed(int index) throws IOException {
    return index < requireNonNull(overflow).blockCount() ? overflow.block(index) : null;
  }

  /** The rows of the table that no task has matched so far; none if they did not fit. */
  List<UnmatchedFlags> unmatched() {
    return overflow != null
        ? List.of()
        : blocks.entrySet().stream()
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
    workspace.close();
  }
}
