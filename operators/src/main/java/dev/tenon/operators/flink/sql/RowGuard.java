package dev.tenon.operators.flink.sql;

import org.apache.flink.metrics.SimpleCounter;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.CountingOutput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorFactoryUtil;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.flink.streaming.runtime.tasks.WatermarkGaugeExposingOutput;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.operators.CodeGenOperatorFactory;
import org.apache.flink.table.runtime.operators.sink.constraint.ConstraintEnforcer;
import org.apache.flink.table.runtime.operators.sink.constraint.EnforcerException;
import org.apache.flink.types.RowKind;

/**
 * Wraps one of the planner's operators that compute a row from a row and keep no state, so that a
 * row on which it fails becomes a reject.
 */
final class RowGuard extends AbstractStreamOperatorFactory<RowData> {
  private static final long serialVersionUID = 1L;

  private final OperatorRejects rejects;
  private final StreamOperatorFactory<RowData> guarded;

  @SuppressWarnings("unchecked") // the planner's operators all make RowData
  RowGuard(String table, OneInputTransformation<?, ?> operator) {
    this.rejects = new OperatorRejects(table, operator);
    this.guarded = (StreamOperatorFactory<RowData>) operator.getOperatorFactory();
    setChainingStrategy(guarded.getChainingStrategy());
  }

  /** Whether it is generated code for expressions, or the check that a result has its key. */
  static boolean suits(OneInputTransformation<?, ?> operator) {
    StreamOperatorFactory<?> factory = operator.getOperatorFactory();
    return operator.getStateKeySelector() == null
        && (factory instanceof CodeGenOperatorFactory
            || (factory instanceof SimpleOperatorFactory<?> simple
                && simple.getOperator() instanceof ConstraintEnforcer));
  }

  @Override
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Flink's signature
  public <T extends StreamOperator<RowData>> T createStreamOperator(
      StreamOperatorParameters<RowData> parameters) {
    return (T) new Operator(parameters, this);
  }

  @Override
  public Class<? extends StreamOperator<?>> getStreamOperatorClass(ClassLoader classes) {
    return Operator.class;
  }

  private void reject(RowData row, RuntimeException failure) {
    String reason =
        failure instanceof EnforcerException
            ? "a column of its key is null"
            : SqlFailures.reason(failure);
    String what = row.getRowKind() == RowKind.DELETE ? "the delete of this row" : "this row";
    rejects.reject(0, row, "the query fails on %s: %s".formatted(what, reason));
  }

  private static final class Operator extends AbstractStreamOperator<RowData>
      implements OneInputStreamOperator<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final RowGuard guard;
    private final transient Results results;
    private final transient OneInputStreamOperator<RowData, RowData> guarded;

    Operator(StreamOperatorParameters<RowData> parameters, RowGuard guard) {
      super(parameters);
      this.guard = guard;
      guard.rejects.sendTo(output);
      this.results =
          new Results((WatermarkGaugeExposingOutput<StreamRecord<RowData>>) parameters.getOutput());
      this.guarded =
          StreamOperatorFactoryUtil
              .<RowData, OneInputStreamOperator<RowData, RowData>>createOperator(
                  guard.guarded,
                  outputTask(parameters),
                  parameters.getStreamConfig(),
                  results,
                  parameters.getOperatorEventDispatcher())
              .f0;
    }

    @SuppressWarnings("unchecked") // the task's own output type plays no part
    private static StreamTask<RowData, ?> outputTask(StreamOperatorParameters<RowData> parameters) {
      return (StreamTask<RowData, ?>) parameters.getContainingTask();
    }

    @Override
    public void open() throws Exception {
      guarded.open();
    }

    @Override
    public void processElement(StreamRecord<RowData> record) throws Exception {
      RowData row = record.getValue();
      try {
        guarded.processElement(record);
      } catch (RuntimeException e) {
        if (results.sending) {
          throw e;
        }
        // The version that an update takes back was rejected when it came.
        if (row.getRowKind() != RowKind.UPDATE_BEFORE) {
          guard.reject(row, e);
        }
      }
    }

    @Override
    public void processWatermark(Watermark mark) throws Exception {
      guarded.processWatermark(mark);
    }

    @Override
    public void close() throws Exception {
      guarded.close();
      super.close();
    }
  }

  /**
   * Tells a failure further down the chain, which is not the row's fault, from the operator's own.
   */
  private static final class Results extends CountingOutput<RowData> {
    boolean sending;

    Results(WatermarkGaugeExposingOutput<StreamRecord<RowData>> output) {
      super(output, new SimpleCounter());
    }

    @Override
    public void collect(StreamRecord<RowData> record) {
      sending = true;
      super.collect(record);
      sending = false;
    }
  }
}
