package dev.tenon.operators.batch.spill;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedMultiInput;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * An operator that needs all of its first input before any of its second. Blocks of the second that
 * come early wait on disk. Refusing to read them would be cheaper, but could deadlock: the task
 * that sends them, or the shuffle's shared buffers, may also serve the first input.
 */
public abstract class TwoPhaseOperator<F, S, O> extends AbstractStreamOperator<O>
    implements TwoInputStreamOperator<F, S, O>, BoundedMultiInput {
  private static final long serialVersionUID = 1L;

  private transient @Nullable TaskMemory workspace;
  private transient @Nullable Spool early;
  private boolean secondEnded;

  protected abstract void endFirst() throws IOException;

  protected abstract void processSecond(S block) throws IOException;

  /** The bytes as which a block of the second input waits. */
  protected abstract byte[] store(S block);

  protected abstract S restore(byte[] stored);

  protected abstract void endSecond() throws IOException;

  protected final TaskMemory workspace() {
    return requireNonNull(workspace);
  }

  @Override
  public void open() throws Exception {
    super.open();
    workspace = TaskMemory.of(this);
    early = workspace.spoolOnDisk();
  }

  @Override
  public void processElement2(StreamRecord<S> record) throws IOException {
    if (early == null) {
      processSecond(record.getValue());
    } else {
      early.add(store(record.getValue()));
    }
  }

  @Override
  public final void endInput(int input) throws IOException {
    if (input == 1) {
      endFirst();
      Spool waiting = requireNonNull(early);
      early = null;
      for (int i = 0; i < waiting.blockCount(); i++) {
        processSecond(restore(waiting.read(i)));
      }
    } else {
      secondEnded = true;
    }
    if (secondEnded && early == null) {
      endSecond();
      workspace().close();
    }
  }

  @Override
  public void close() throws Exception {
    if (workspace != null) {
      workspace.close();
    }
    super.close();
  }
}
