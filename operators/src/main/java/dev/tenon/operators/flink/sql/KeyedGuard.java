package dev.tenon.operators.flink.sql;

import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeServiceAware;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.operators.window.tvf.slicing.SliceAssigner;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Takes the place of one of the planner's operators that keep state: the same operator with {@link
 * GuardedFunctions}, behind a {@link TimeGuard}.
 */
final class KeyedGuard extends AbstractStreamOperatorFactory<RowData> {
  private static final long serialVersionUID = 1L;

  private final GuardedFunctions.Guarded guarded;
  private final int[] eventTimes;
  private final ZoneId windowZone;

  KeyedGuard(
      String table,
      Transformation<?> operator,
      StreamOperatorFactory<RowData> factory,
      ZoneId windowZone) {
    this.guarded = GuardedFunctions.of(factory, new OperatorRejects(table, operator));
    this.eventTimes = operator.getInputs().stream().mapToInt(KeyedGuard::eventTime).toArray();
    this.windowZone = windowZone;
    setChainingStrategy(factory.getChainingStrategy());
  }

  private static int eventTime(Transformation<?> input) {
    List<LogicalType> types = OperatorRejects.rowType(input).getChildren();
    return IntStream.range(0, types.size())
        .filter(i -> LogicalTypeChecks.isRowtimeAttribute(types.get(i)))
        .findFirst()
        .orElse(-1);
  }

  /** Zero if it has no windows of a fixed length. */
  Duration longestWindow() {
    SliceAssigner slices = guarded.slices();
    if (slices == null) {
      return Duration.ZERO;
    }
    long end = slices.getLastWindowEnd(slices.getSliceEndInterval());
    return Duration.ofMillis(end - slices.getWindowStart(end));
  }

  @Override
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Flink's signature
  public <T extends StreamOperator<RowData>> T createStreamOperator(
      StreamOperatorParameters<RowData> parameters) {
    if (guarded.operator() instanceof ProcessingTimeServiceAware aware) {
      aware.setProcessingTimeService(processingTimeService);
    }
    guarded.rejects().sendTo(parameters.getOutput());
    StreamOperator<RowData> operator = guarded.operator().createStreamOperator(parameters);
    return (T) new TimeGuard(operator, guarded, eventTimes, windowZone).proxy();
  }

  @Override
  @SuppressWarnings("rawtypes") // Flink's signature
  public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader classes) {
    return guarded.operator().getStreamOperatorClass(classes);
  }
}
