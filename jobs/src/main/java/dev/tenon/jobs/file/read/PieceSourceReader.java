package dev.tenon.jobs.file.read;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.operators.rows.RecordSerializer;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * Reads one piece at a time, on the task's own thread, so that a task has one file open at the
 * most.
 */
final class PieceSourceReader implements SourceReader<PieceSourceReader.Counted, PieceSplit> {
  private final SourceReaderContext context;
  private final List<ScanPiece> pieces;
  private final Deque<PieceSplit> assigned = new ArrayDeque<>();

  private CompletableFuture<Void> available = new CompletableFuture<>();
  private @Nullable PieceReader reader;
  private boolean asked;
  private boolean noMore;

  /**
   * A block with the counts that came up in reading it. A source cannot reach the job's
   * accumulators itself.
   */
  record Counted(Block block, long skipped, long padded) {
    static final TypeInformation<Counted> TYPE = new CountedSerializer().typeOf(Counted.class);
  }

  public PieceSourceReader(SourceReaderContext context, List<ScanPiece> pieces) {
    this.context = context;
    this.pieces = pieces;
  }

  @Override
  public InputStatus pollNext(ReaderOutput<Counted> output) throws IOException {
    if (assigned.isEmpty()) {
      if (noMore) {
        return InputStatus.END_OF_INPUT;
      }
      if (!asked) {
        asked = true;
        available = new CompletableFuture<>();
        context.sendSplitRequest();
      }
      return InputStatus.NOTHING_AVAILABLE;
    }
    PieceReader current =
        reader != null
            ? reader
            : new PieceReader(pieces.get(assigned.element().piece()), assigned.element());
    reader = current;
    Block rows = current.next();
    PieceSplit split = assigned.remove();
    if (current.isFinished()) {
      close();
      output.collect(new Counted(rows, current.skipped(), current.padded()));
    } else {
      assigned.addFirst(new PieceSplit(split.piece(), current.rowsRead()));
      output.collect(new Counted(rows, 0, 0));
    }
    return InputStatus.MORE_AVAILABLE;
  }

  @Override
  public void addSplits(List<PieceSplit> splits) {
    assigned.addAll(splits);
    asked = false;
    available.complete(null);
  }

  @Override
  public void notifyNoMoreSplits() {
    noMore = true;
    available.complete(null);
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return available;
  }

  @Override
  public List<PieceSplit> snapshotState(long checkpoint) {
    return List.copyOf(assigned);
  }

  @Override
  public void start() {}

  @Override
  public void close() throws IOException {
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }

  /** Used only where the counting step is not chained to the source. */
  public static final class CountedSerializer extends RecordSerializer<Counted> {
    private static final long serialVersionUID = 1L;
    private static final Block.Serializer BLOCKS = new Block.Serializer();

    @Override
    public void serialize(Counted counted, DataOutputView target) throws IOException {
      BLOCKS.serialize(counted.block, target);
      target.writeLong(counted.skipped);
      target.writeLong(counted.padded);
    }

    @Override
    public Counted deserialize(DataInputView source) throws IOException {
      return new Counted(BLOCKS.deserialize(source), source.readLong(), source.readLong());
    }
  }
}
