package dev.tenon.operators.batch.spill;

import dev.tenon.operators.batch.block.KeyedBatch;
import dev.tenon.operators.batch.block.KeyedBatches;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Any number of blocks of bytes, written once and read back in the same order, as often as needed.
 * The room that they take is freed when the {@link TaskMemory} closes.
 */
public final class Spool {
  private final BlockStore store;

  private long[] addresses = new long[4];
  private int[] lengths = new int[4];
  private int count;
  private long size;

  Spool(BlockStore store) {
    this.store = store;
  }

  public void add(byte[] block) throws IOException {
    if (count == addresses.length) {
      addresses = Arrays.copyOf(addresses, 2 * count);
      lengths = Arrays.copyOf(lengths, 2 * count);
    }
    addresses[count] = store.write(block, block.length);
    lengths[count++] = block.length;
    size += block.length;
  }

  public byte[] read(int index) throws IOException {
    byte[] bytes = new byte[lengths[index]];
    store.read(addresses[index], bytes, bytes.length);
    return bytes;
  }

  /** The blocks, each of which is an {@linkplain KeyedBatch#encode encoded} batch. */
  public KeyedBatches batches() {
    return new KeyedBatches() {
      private int next;

      @Override
      public @Nullable KeyedBatch next() throws IOException {
        return next == count ? null : KeyedBatch.decode(read(next++));
      }
    };
  }

  /** An empty spool that keeps its blocks where this one does. */
  public Spool another() {
    return new Spool(store);
  }

  public int largestBlock() {
    return Arrays.stream(lengths).max().orElseThrow();
  }

  /** The size of all blocks. */
  public long size() {
    return size;
  }

  public int blockCount() {
    return count;
  }
}
