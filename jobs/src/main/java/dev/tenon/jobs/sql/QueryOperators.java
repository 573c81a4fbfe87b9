package dev.tenon.jobs.sql;

import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.Reject;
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
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;

/**
 * Fits the operators that Flink's planner made for one query into a live job: gives them uids, lets
 * watermarks in, and guards those that can fail on a row.
 */
final class QueryOperators {
  private final LiveStep step;
  private final Map<Integer, DataType> inputTypes = new HashMap<>();
  private final Set<Transformation<?>> seen = new HashSet<>();
  private final Map<Integer, StreamOperatorFactory<?>> replacements = new HashMap<>();
  private final List<DataStream<Reject>> rejects = new ArrayList<>();

  QueryOperators(LiveStep step) {
    this.step = step;
  }

  void addInput(SingleOutputStreamOperator<Row> rows, DataType type) {
    inputTypes.put(rows.getId(), type);
    rejects.add(rows.getSideOutput(Reject.TAG));
  }

  /** Takes every operator between the inputs and this result. Their order gives their uids. */
  void adopt(DataStream<Row> result) {
    adopt(result.getExecutionEnvironment(), result.getTransformation());
  }

  Map<Integer, StreamOperatorFactory<?>> replacements() {
    return replacements;
  }

  DataStream<Reject> rejects() {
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
        replacements.put(single.getId(), new RowGuard(step.name(), single));
        rejects.add(new DataStream<>(env, new SideOutputTransformation<>(single, Reject.TAG)));
      }
    }
    operator.getInputs().forEach(input -> adopt(env, input));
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
