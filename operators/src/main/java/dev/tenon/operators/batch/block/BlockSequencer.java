package dev.tenon.operators.batch.block;

/**
 * Tells each block that an operator sends which one it {@linkplain Block#follows follows}, so that
 * a writer can put an unbroken run of them in one row group.
 */
public final class BlockSequencer {
  private static final byte[] NONE = {};

  private byte[] lastTaken = NONE;
  private byte[] lastSent = NONE;

  /** Says that the next blocks are made from this one, in order. */
  public void take(Block input) {
    if (!input.follows(lastTaken)) {
      cut();
    }
    lastTaken = input.start();
  }

  /** Says that other rows may lie between the last block and the next. */
  public void cut() {
    lastSent = NONE;
  }

  /** Takes a block that has rows. */
  public Block next(Block block) {
    Block linked = block.after(lastSent);
    lastSent = block.start();
    return linked;
  }
}
