package dev.tenon.operators.batch.spill;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Keeps blocks of bytes in managed memory while it lasts, and after that in a file. */
final class BlockStore {
  private final @Nullable ManagedPages memory;
  private final SpillFile file;
  private long used;

  BlockStore(@Nullable ManagedPages memory, SpillFile file) {
    this.memory = memory;
    this.file = file;
  }

  /** Returns the block's address, which is negative for one in the file. */
  long write(byte[] bytes, int length) throws IOException {
    if (memory == null || !memory.ensure(used + length)) {
      return ~file.append(bytes, length);
    }
    memory.write(used, bytes, 0, length);
    used += length;
    return used - length;
  }

  void read(long address, byte[] target, int length) throws IOException {
    if (address < 0) {
      file.read(~address, target, length);
    } else {
      requireNonNull(memory).read(address, target, 0, length);
    }
  }
}
