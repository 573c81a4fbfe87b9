package dev.tenon.jobs.pipeline;

import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.Concat;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.Merge;
import dev.tenon.schemas.spec.Resample;
import java.util.List;

/** Where a table's rows come from. */
public sealed interface Step
    permits FileTable,
        KafkaTable,
        Step.Join,
        Step.AsOfJoin,
        Step.MergeInputs,
        Step.ConcatInputs,
        Step.Resampling,
        Step.Query {

  /** The names of the tables that it reads. */
  List<String> inputs();

  /** An equi-join, a view or a log join, depending on its inputs. */
  record Join(String left, String right, EquiJoin spec) implements Step {
    @Override
    public List<String> inputs() {
      return List.of(left, right);
    }
  }

  /** An as-of join. */
  record AsOfJoin(String left, String right, AsOf spec) implements Step {
    @Override
    public List<String> inputs() {
      return List.of(left, right);
    }
  }

  /** A merge of many tables. */
  record MergeInputs(List<String> inputs, Merge spec) implements Step {}

  /** Tables appended to each other. */
  record ConcatInputs(List<String> inputs, Concat spec) implements Step {}

  /** Aggregates by bucket of time. */
  record Resampling(String from, Resample spec) implements Step {
    @Override
    public List<String> inputs() {
      return List.of(from);
    }
  }

  /** A Flink SQL query over other tables. */
  record Query(SqlText sql, List<String> inputs) implements Step {}
}
