package dev.tenon.operators.flink;

import org.apache.flink.core.memory.ManagedMemoryUseCase;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.memory.MemoryManager;
import org.apache.flink.runtime.memory.MemoryReservationException;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;

/**
 * An operator's share of its slot's managed memory. Flink only counts it: the operator allocates
 * and frees the memory itself.
 *
 * @param release gives the share back
 */
public record ManagedMemory(long bytes, Runnable release) {
  /** On the scale of Flink SQL's own operators, which may share a slot with these. */
  private static final int WEIGHT = 128;

  /** Asks Flink to give an operator a share. */
  public static <T> SingleOutputStreamOperator<T> declare(SingleOutputStreamOperator<T> operator) {
    operator
        .getTransformation()
        .declareManagedMemoryUseCaseAtOperatorScope(ManagedMemoryUseCase.OPERATOR, WEIGHT);
    return operator;
  }

  /** Reserves what {@link #declare} asked for, if it did. */
  public static ManagedMemory reserve(AbstractStreamOperator<?> operator)
      throws MemoryReservationException {
    Environment task = operator.getContainingTask().getEnvironment();
    double share =
        operator
            .getOperatorConfig()
            .getManagedMemoryFractionOperatorUseCaseOfSlot(
                ManagedMemoryUseCase.OPERATOR,
                task.getJobConfiguration(),
                task.getTaskManagerInfo().getConfiguration(),
                task.getUserCodeClassLoader().asClassLoader());
    MemoryManager memory = task.getMemoryManager();
    long bytes = share > 0 ? memory.computeMemorySize(share) : 0;
    memory.reserveMemory(operator, bytes);
    return new ManagedMemory(bytes, () -> memory.releaseAllMemory(operator));
  }
}
