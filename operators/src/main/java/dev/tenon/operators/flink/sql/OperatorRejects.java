package dev.tenon.operators.flink.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.operators.live.Reject;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.JsonPrinter;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeUtils;
import org.jspecify.annotations.Nullable;

/**
 * Sends the rejects of one of the planner's operators. The operator's guard and the functions
 * within it are shipped together, and so share one of these in each subtask.
 */
final class OperatorRejects implements FailureReporting.Listener {
  private static final long serialVersionUID = 1L;

  private final String table;
  private final List<TableSchema> inputs;
  private transient @Nullable Output<?> output;
  private transient @Nullable String lastProblem;
  private transient boolean retracting;

  OperatorRejects(String table, Transformation<?> operator) {
    this.table = table;
    this.inputs =
        operator.getInputs().stream()
            .map(
                input ->
                    TableSchema.of(
                        table,
                        rowType(input).getFields().stream()
                            .map(
                                field ->
                                    Column.of(
                                        field.getName(),
                                        LogicalTypeUtils.removeTimeAttributes(field.getType())
                                            .copy(true)))
                            .toList()))
            .toList();
  }

  static RowType rowType(Transformation<?> rows) {
    return ((InternalTypeInfo<?>) rows.getOutputType()).toRowType();
  }

  /** Whether the values caused a failure, as opposed to the state backend or the machine. */
  static boolean isFaultOfRow(Throwable failure) {
    return ExceptionUtils.getRootCause(failure) instanceof RuntimeException;
  }

  void sendTo(Output<?> operatorOutput) {
    output = operatorOutput;
  }

  /** Says whether the operator is taking a row back. That row was rejected when it came. */
  void retracting(boolean now) {
    retracting = now;
  }

  String json(int input, RowData row) {
    return new String(new JsonPrinter(inputs.get(input)).bytes(row), UTF_8);
  }

  void reject(int input, RowData row, String reason) {
    send(Reject.of(reason, table, inputs.get(input), row, -1, -1));
  }

  /** Flink asks for a group's result twice in a row. */
  @Override
  public void failed(String problem) {
    if (!problem.equals(lastProblem)) {
      lastProblem = problem;
      send(new Reject("in the query, " + problem, table, -1, -1, null, null, null));
    }
  }

  private void send(Reject reject) {
    if (!retracting) {
      requireNonNull(output).collect(Reject.TAG, new StreamRecord<>(reject));
    }
  }
}
