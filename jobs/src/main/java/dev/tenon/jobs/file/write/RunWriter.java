package dev.tenon.jobs.file.write;

import dev.tenon.jobs.file.format.Encoding;
import dev.tenon.operators.batch.block.Block;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Encodes each long run of blocks that follow one another into a file of its own. The blocks of a
 * run that ends before it is worth a row group are spooled as they are.
 */
final class RunWriter implements Encoding.Writer {
  private static final int FEWEST_ROWS = 1 << 15;
  private static final int MOST_HELD_BYTES = 8 << 20;

  private final BlockSpool.Writer spool;
  private final Encoding encoding;
  private final List<byte[]> held = new ArrayList<>();
  private long heldRows;
  private long heldBytes;
  private byte[] runStart = {};
  private byte[] lastStart = {};
  private Encoding.@Nullable Writer run;

  RunWriter(BlockSpool.Writer spool, Encoding encoding) {
    this.spool = spool;
    this.encoding = encoding;
  }

  @Override
  public void write(Block block) throws IOException {
    if (!block.follows(lastStart)) {
      endRun();
    }
    lastStart = block.start();
    if (run != null) {
      run.write(block);
      return;
    }
    if (held.isEmpty()) {
      runStart = block.start();
    }
    byte[] encoded = block.encode();
    held.add(encoded);
    heldRows += block.rowCount();
    heldBytes += encoded.length;
    if (heldRows >= FEWEST_ROWS || heldBytes >= MOST_HELD_BYTES) {
      run = encoding.open(spool.startRun(runStart));
      release(run);
    }
  }

  private void release(Encoding.Writer target) throws IOException {
    List<Block> blocks = held.stream().map(Block::decode).toList();
    held.clear();
    heldRows = 0;
    heldBytes = 0;
    for (Block block : blocks) {
      target.write(block);
    }
  }

  private void endRun() throws IOException {
    release(spool);
    if (run != null) {
      run.close();
      run = null;
    }
  }

  @Override
  public void close() throws IOException {
    try (spool) {
      endRun();
    }
  }
}
