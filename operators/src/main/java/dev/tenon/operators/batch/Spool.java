package dev.tenon.operators.batch;

import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Any number of rows, written once and read back in the same order, as often as needed. The room
 * that they take is freed when the {@link TaskMemory} closes.
 */
public final class Spool {
  private final BlockStore store;
  private final int blockBytes;
  private KeyedBlock.Builder open = new KeyedBlock.Builder();
  private long[] addresses = new long[4];
  private int[] lengths = new int[4];
  private int count;
  private long size;

  Spool(BlockStore store, int blockBytes) {
    this.store = store;
    this.blockBytes = blockBytes;
  }

  public void add(KeyedRow row) throws IOException {
    if (open.size() + row.size() > blockBytes) {
      flush();
    }
    open.add(row);
    size += row.size();
    if (open.size() >= blockBytes) {
      flush();
    }
  }

  /** Adds bytes that {@link #block} gives back as one block. */
  public void add(KeyedBlock block) throws IOException {
    flush();
    store(block.bytes(), block.bytes().length);
    size += block.bytes().length;
  }

  /** Adds a block of bytes. */
  public void add(byte[] block) throws IOException {
    store(block, block.length);
    size += block.length;
  }

  public byte[] read(int index) throws IOException {
    return block(index).bytes();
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
  Spool another() {
    return new Spool(store, blockBytes);
  }

  int largestBlock() {
    return Arrays.stream(lengths).max().orElseThrow();
  }

  /** Stores the last rows and frees the buffer. Call it before reading. */
  public void finish() throws IOException {
    flush();
    open = new KeyedBlock.Builder();
  }

  /** The size of all rows in bytes. */
  public long size() {
    return size;
  }

  public int blockCount() {
    return count;
  }

  public KeyedBlock block(int index) throws IOException {
    byte[] bytes = new byte[lengths[index]];
    store.read(addresses[index], bytes, bytes.length);
    return new KeyedBlock(0, bytes);
  }

  public KeyedRows rows() {
    return new Reader();
  }

  private void flush() throws IOException {
    if (!open.isEmpty()) {
      store(open.array(), open.size());
      open.clear();
    }
  }

  private void store(byte[] bytes, int length) throws IOException {
    if (count == addresses.length) {
      addresses = Arrays.copyOf(addresses, 2 * count);
      lengths = Arrays.copyOf(lengths, 2 * count);
    }
    addresses[count] = store.write(bytes, length);
    lengths[count++] = length;
  }

  private final class Reader implements KeyedRows {
    private final KeyedRow row = new KeyedRow();
    private byte[] buffer = new byte[0];
    private int nextBlock;
    private int offset;
    private int end;

    @Override
    public @Nullable KeyedRow next() throws IOException {
      if (offset == end && !load()) {
        return null;
      }
      offset = row.pointTo(buffer, offset);
      return row;
    }

    private boolean load() throws IOException {
      if (nextBlock == count) {
        return false;
      }
      offset = 0;
      end = lengths[nextBlock];
      int wanted = Math.max(end, (int) Math.min(size, blockBytes));
      if (buffer.length != wanted) {
        buffer = new byte[wanted];
      }
      store.read(addresses[nextBlock++], buffer, end);
      return true;
    }
  }
}
