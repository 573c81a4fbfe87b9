package dev.tenon.operators.flink.sql;

import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.Reject;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.SideOutputTransformation;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;

/**
 * Fits the operators that Flink's planner made for one query into a live job: gives them uids, lets
 * watermarks in, and guards those that can fail on a row.
 */
public final class QueryOperators {
  private final LiveStep step;
  private final ZoneId windowZone;
  private final List<String> stateful = new ArrayList<>();
  private final Map<Integer, DataType> inputTypes = new HashMap<>();
  private final Set<Transformation<?>> seen = new HashSet<>();
  private final Map<Integer, StreamOperatorFactory<?>> replacements = new HashMap<>();
  private final List<DataStream<Reject>> rejects = new ArrayList<>();

  /** Takes the zone on whose clock windows are cut. */
  public QueryOperators(LiveStep step, ZoneId windowZone) {
    this.windowZone = windowZone;
    this.step = step;
  }

  public void addInput(SingleOutputStreamOperator<Row> rows, DataType type) {
    inputTypes.put(rows.getId(), type);
    rejects.add(rows.getSideOutput(Reject.TAG));
  }

  /** Takes every operator between the inputs and this result. Their order gives their uids. */
  public void adopt(DataStream<Row> result) {
    adopt(result.getExecutionEnvironment(), result.getTransformation());
  }

  /** Operators that take the place of the planner's, by transformation id. */
  public Map<Integer, StreamOperatorFactory<?>> replacements() {
    return replacements;
  }

  /** The operators that keep state, each with the number in its uid. */
  public List<String> stateful() {
    return stateful;
  }

  /** Zero if the query has no windows of a fixed length. */
  public Duration longestWindow() {
    return replacements.values().stream()
        .map(
            operator ->
                operator instanceof KeyedGuard keyed ? keyed.longestWindow() : Duration.ZERO)
        .reduce(Duration.ZERO, (a, b) -> a.compareTo(b) > 0 ? a : b);
  }

  public DataStream<Reject> rejects() {
    return rejects.stream().reduce((some, more) -> some.union(more)).orElseThrow();
  }

  private void adopt(StreamExecutionEnvironment env, Transformation<?> operator) {
    if (inputTypes.containsKey(operator.getId()) || !seen.add(operator)) {
      return;
    }
    operator.setUid(step.uid("sql " + seen.size()));
    if (operator instanceof OneInputTransformation<?, ?> single) {
      DataType input = inputTypes.get(single.getInputs().get(0).getId());
      if (input != null) {
        replacements.put(
            single.getId(), SimpleOperatorFactory.of(new StreamMap<>(new ToInternal(input))));
      } else if (RowGuard.suits(single)) {
        guard(env, single, new RowGuard(step.name(), single));
      } else if (single.getStateKeySelector() != null) {
        guardKeyed(env, single, single.getOperatorFactory());
      }
    } else if (operator instanceof TwoInputTransformation<?, ?, ?> pair) {
      guardKeyed(env, pair, pair.getOperatorFactory());
    }
    operator.getInputs().forEach(input -> adopt(env, input));
  }

  @SuppressWarnings("unchecked") // the planner's operators all make RowData
  private void guardKeyed(
      StreamExecutionEnvironment env,
      Transformation<?> operator,
      StreamOperatorFactory<?> factory) {
    // A name ends with a number that counts all plans of this process.
    stateful.add(seen.size() + " " + operator.getName().replaceFirst("\\[\\d+]$", ""));
    guard(
        env,
        operator,
        new KeyedGuard(
            step.name(), operator, (StreamOperatorFactory<RowData>) factory, windowZone));
  }

  private void guard(
      StreamExecutionEnvironment env,
      Transformation<?> operator,
      StreamOperatorFactory<?> guarded) {
    replacements.put(operator.getId(), guarded);
    rejects.add(new DataStream<>(env, new SideOutputTransformation<>(operator, Reject.TAG)));
  }

  /** The planner's own conversion drops the watermarks of a table that has no event time. */
  private static final class ToInternal extends RichMapFunction<Row, RowData> {
    private static final long serialVersionUID = 1L;

    private final DataStructureConverter<Object, Object> converter;

    ToInternal(DataType type) {
      this.converter = DataStructureConverters.getConverter(type);
    }

    @Override
    public void open(OpenContext context) {
      converter.open(getRuntimeContext().getUserCodeClassLoader());
    }

    @Override
    public RowData map(Row row) {
      return (RowData) converter.toInternal(row);
    }
  }
}
