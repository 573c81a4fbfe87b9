package dev.tenon.jobs.pipeline;

import dev.tenon.schemas.spec.AsOf;
import dev.tenon.schemas.spec.Concat;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.Merge;
import dev.tenon.schemas.spec.Resample;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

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

  /** Where the table's zoneless times are, if the user said. */
  @Nullable ZoneId zone();

  /** An equi-join, a view or a log join, depending on its inputs. */
  record Join(String left, String right, EquiJoin spec) implements Step {
    @Override
    public List<String> inputs() {
      return List.of(left, right);
    }

    @Override
    public @Nullable ZoneId zone() {
      return spec.zone();
    }
  }

  /** An as-of join. */
  record AsOfJoin(String left, String right, AsOf spec) implements Step {
    @Override
    public List<String> inputs() {
      return List.of(left, right);
    }

    @Override
    public @Nullable ZoneId zone() {
      return spec.zone();
    }
  }

  /** A merge of many tables. */
  record MergeInputs(List<String> inputs, Merge spec) implements Step {
    @Override
    public @Nullable ZoneId zone() {
      return spec.zone();
    }
  }

  /** Tables appended to each other. */
  record ConcatInputs(List<String> inputs, Concat spec) implements Step {
    @Override
    public @Nullable ZoneId zone() {
      return spec.zone();
    }
  }

  /** Aggregates by bucket of time. */
  record Resampling(String from, Resample spec) implements Step {
    @Override
    public List<String> inputs() {
      return List.of(from);
    }

    @Override
    public @Nullable ZoneId zone() {
      return spec.zone();
    }
  }

  /**
   * A Flink SQL query over other tables.
   *
   * @param key the columns that identify a result row, if its rows change
   * @param zone the session time zone; null for UTC
   */
  record Query(SqlText sql, List<String> inputs, List<String> key, @Nullable ZoneId zone)
      implements Step {}
}
