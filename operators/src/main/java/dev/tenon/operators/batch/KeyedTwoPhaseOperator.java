package dev.tenon.operators.batch;

/** A {@link TwoPhaseOperator} whose second input is keyed rows. */
public abstract class KeyedTwoPhaseOperator<F, O> extends TwoPhaseOperator<F, KeyedBlock, O> {
  private static final long serialVersionUID = 1L;

  @Override
  protected final byte[] store(KeyedBlock block) {
    return block.bytes();
  }

  @Override
  protected final KeyedBlock restore(byte[] stored) {
    return new KeyedBlock(0, stored);
  }
}
