package dev.tenon.operators.series;

import static java.util.Objects.requireNonNull;

import dev.tenon.operators.batch.spill.Spool;
import dev.tenon.operators.batch.spill.TaskMemory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A series of a batch task. Its elements lie in chunks, a few megabytes of which are on the heap.
 * The others go to the task's {@link TaskMemory}, and come back when they are read.
 */
public final class SpillingSeries<E> implements Series<E> {
  private static final int CHUNK_BYTES = 64 << 10;
  private static final int MOST_CHUNKS_ON_HEAP = 128;

  /** What an element's objects take beside its bytes. */
  private static final int OVERHEAD = 64;

  private static final int NOT_SPILLED = -1;

  private final TaskMemory workspace;
  private final ToIntFunction<E> sizeOf;
  private final Function<E, byte[]> toBytes;
  private final Function<byte[], E> fromBytes;
  private final List<Chunk> chunks = new ArrayList<>();
  private final Deque<Chunk> onHeap = new ArrayDeque<>();
  private @Nullable Spool spool;
  private @Nullable Chunk recent;
  private long heapBytes;
  private long first;
  private long end;

  /** Takes how many bytes an element has, and how it becomes those and comes back. */
  public SpillingSeries(
      TaskMemory workspace,
      ToIntFunction<E> sizeOf,
      Function<E, byte[]> toBytes,
      Function<byte[], E> fromBytes) {
    this.workspace = workspace;
    this.sizeOf = sizeOf;
    this.toBytes = toBytes;
    this.fromBytes = fromBytes;
  }

  private final class Chunk {
    final long start;
    @Nullable List<E> elements = new ArrayList<>();
    int count;
    long bytes;
    int block = NOT_SPILLED;

    Chunk(long start) {
      this.start = start;
    }
  }

  @Override
  public long first() {
    return first;
  }

  @Override
  public long end() {
    return end;
  }

  @Override
  public E get(long number) {
    Chunk chunk = recent;
    if (chunk == null || number < chunk.start || number >= chunk.start + chunk.count) {
      chunk = find(number);
      recent = chunk;
    }
    return elements(chunk).get((int) (number - chunk.start));
  }

  private Chunk find(long number) {
    int low = 0;
    for (int high = chunks.size() - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (chunks.get(middle).start <= number) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return chunks.get(low);
  }

  @Override
  public void add(E element) {
    if (chunks.isEmpty() || last().bytes >= CHUNK_BYTES) {
      chunks.add(new Chunk(end));
      admit(last());
    }
    elements(last()).add(element);
    changeLast(element, 1);
  }

  @Override
  public void removeLast() {
    if (last().count == 0) {
      drop(chunks.size() - 1);
    }
    changeLast(elements(last()).remove(last().count - 1), -1);
  }

  private void changeLast(E element, int count) {
    Chunk last = last();
    long bytes = count * (long) (sizeOf.applyAsInt(element) + OVERHEAD);
    last.count += count;
    last.bytes += bytes;
    last.block = NOT_SPILLED;
    heapBytes += bytes;
    end += count;
  }

  @Override
  public void removeFirst() {
    first++;
    if (chunks.size() > 1 && first >= chunks.get(1).start) {
      drop(0);
    }
  }

  @Override
  public void clear() {
    chunks.clear();
    onHeap.clear();
    recent = null;
    heapBytes = 0;
    first = end;
  }

  private Chunk last() {
    return chunks.get(chunks.size() - 1);
  }

  private void drop(int index) {
    Chunk chunk = chunks.remove(index);
    recent = null;
    if (chunk.elements != null) {
      onHeap.remove(chunk);
      heapBytes -= chunk.bytes;
    }
  }

  private List<E> elements(Chunk chunk) {
    List<E> elements = chunk.elements;
    if (elements == null) {
      elements = read(chunk.block);
      chunk.elements = elements;
      admit(chunk);
    }
    return elements;
  }

  private void admit(Chunk chunk) {
    while (heapBytes > (long) MOST_CHUNKS_ON_HEAP * CHUNK_BYTES && !onHeap.isEmpty()) {
      Chunk oldest = onHeap.removeFirst();
      if (oldest.block == NOT_SPILLED) {
        oldest.block = write(oldest);
      }
      oldest.elements = null;
      heapBytes -= oldest.bytes;
    }
    onHeap.addLast(chunk);
    heapBytes += chunk.bytes;
  }

  private int write(Chunk chunk) {
    ByteBuffer block =
        ByteBuffer.allocate((int) chunk.bytes - chunk.count * (OVERHEAD - Integer.BYTES));
    for (E element : requireNonNull(chunk.elements)) {
      byte[] bytes = toBytes.apply(element);
      block.putInt(bytes.length).put(bytes);
    }
    if (spool == null) {
      spool = workspace.spool();
    }
    try {
      spool.add(block.array());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return spool.blockCount() - 1;
  }

  private List<E> read(int index) {
    ByteBuffer block;
    try {
      block = ByteBuffer.wrap(requireNonNull(spool).read(index));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    List<E> elements = new ArrayList<>();
    while (block.hasRemaining()) {
      byte[] bytes = new byte[block.getInt()];
      block.get(bytes);
      elements.add(fromBytes.apply(bytes));
    }
    return elements;
  }
}
