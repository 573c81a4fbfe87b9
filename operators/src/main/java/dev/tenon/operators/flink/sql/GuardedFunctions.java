package dev.tenon.operators.flink.sql;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.Method;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.AggsHandleFunction;
import org.apache.flink.table.runtime.generated.GeneratedAggsHandleFunction;
import org.apache.flink.table.runtime.generated.GeneratedJoinCondition;
import org.apache.flink.table.runtime.generated.GeneratedNamespaceAggsHandleFunction;
import org.apache.flink.table.runtime.generated.JoinCondition;
import org.apache.flink.table.runtime.generated.NamespaceAggsHandleFunction;
import org.apache.flink.table.runtime.operators.window.tvf.slicing.SliceAssigner;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/**
 * Copies an operator, and on the way swaps its generated join conditions and aggregates for ones
 * that reject a row on which they fail. Serialization finds them wherever the operator keeps them.
 */
final class GuardedFunctions extends ObjectOutputStream {
  /**
   * The copy, and what the functions in it reject to.
   *
   * @param slices how it cuts time into windows, if it does
   */
  record Guarded(
      StreamOperatorFactory<RowData> operator,
      OperatorRejects rejects,
      @Nullable SliceAssigner slices)
      implements Serializable {}

  private final OperatorRejects rejects;
  private @Nullable SliceAssigner slices;

  private GuardedFunctions(ByteArrayOutputStream bytes, OperatorRejects rejects)
      throws IOException {
    super(bytes);
    this.rejects = rejects;
    enableReplaceObject(true);
  }

  static Guarded of(StreamOperatorFactory<RowData> operator, OperatorRejects rejects) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GuardedFunctions copier = new GuardedFunctions(bytes, rejects)) {
      copier.writeObject(new Guarded(operator, rejects, null));
      copier.flush();
      Guarded copy =
          InstantiationUtil.deserializeObject(
              bytes.toByteArray(), GuardedFunctions.class.getClassLoader());
      return new Guarded(copy.operator, copy.rejects, copier.slices);
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("cannot copy an operator of the query", e);
    }
  }

  @Override
  protected Object replaceObject(Object part) {
    if (slices == null && part instanceof SliceAssigner assigner && assigner.isEventTime()) {
      slices = assigner;
    }
    if (part instanceof GeneratedJoinCondition code) {
      return new Condition(code, rejects);
    }
    if (part instanceof GeneratedAggsHandleFunction code) {
      return new GroupAggregates(code, rejects);
    }
    if (part instanceof GeneratedNamespaceAggsHandleFunction<?> code) {
      return new WindowAggregates<>(code, rejects);
    }
    return part instanceof FailureReporting function ? function.reportingTo(rejects) : part;
  }

  /** A pair on which the condition fails does not match, neither when it comes nor when it goes. */
  private static final class Condition extends GeneratedJoinCondition {
    private static final long serialVersionUID = 1L;

    private final OperatorRejects rejects;

    Condition(GeneratedJoinCondition code, OperatorRejects rejects) {
      super(code.getClassName(), code.getCode(), code.getReferences());
      this.rejects = rejects;
    }

    @Override
    public JoinCondition newInstance(ClassLoader classes) {
      return new Interceptor<JoinCondition>(super.newInstance(classes)) {
        @Override
        @Nullable Object intercept(Method method, Object[] arguments) throws Exception {
          try {
            return proceed(method, arguments);
          } catch (RuntimeException e) {
            if (!method.getName().equals("apply")) {
              throw e;
            }
            rejects.reject(
                0,
                (RowData) arguments[0],
                "the query's join condition fails on this row and %s: %s"
                    .formatted(rejects.json(1, (RowData) arguments[1]), SqlFailures.reason(e)));
            return false;
          }
        }
      }.proxy();
    }
  }

  private static final class GroupAggregates extends GeneratedAggsHandleFunction {
    private static final long serialVersionUID = 1L;

    private final OperatorRejects rejects;

    GroupAggregates(GeneratedAggsHandleFunction code, OperatorRejects rejects) {
      super(code.getClassName(), code.getCode(), code.getReferences());
      this.rejects = rejects;
    }

    @Override
    public AggsHandleFunction newInstance(ClassLoader classes) {
      return new AggregateGuard<>(super.newInstance(classes), rejects).proxy();
    }
  }

  private static final class WindowAggregates<N> extends GeneratedNamespaceAggsHandleFunction<N> {
    private static final long serialVersionUID = 1L;

    private final OperatorRejects rejects;

    WindowAggregates(GeneratedNamespaceAggsHandleFunction<N> code, OperatorRejects rejects) {
      super(code.getClassName(), code.getCode(), code.getReferences());
      this.rejects = rejects;
    }

    @Override
    public NamespaceAggsHandleFunction<N> newInstance(ClassLoader classes) {
      return new AggregateGuard<>(super.newInstance(classes), rejects).proxy();
    }
  }
}
