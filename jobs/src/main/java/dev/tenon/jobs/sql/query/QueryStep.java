package dev.tenon.jobs.sql.query;

import dev.tenon.jobs.pipeline.SqlText;
import dev.tenon.jobs.sql.ExactAggregate;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.plan.BatchContext;
import dev.tenon.operators.plan.BatchForm;
import dev.tenon.operators.plan.ColumnNeeds;
import dev.tenon.operators.plan.LiveContext;
import dev.tenon.operators.plan.LiveForm;
import dev.tenon.operators.plan.Recall;
import dev.tenon.operators.plan.Step;
import dev.tenon.operators.plan.StoredIdentity;
import dev.tenon.operators.plan.TimeUse;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.text.Typing;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Flink SQL query over other tables.
 *
 * @param key the columns that identify a result row, if its rows change
 * @param time the result's event time, if it has one
 * @param lateness how much further than the planner knows that time may be behind the inputs'
 * @param zone the session time zone; null for UTC
 */
public record QueryStep(
    SqlText sql,
    List<String> inputs,
    List<String> key,
    @Nullable String time,
    Duration lateness,
    @Nullable ZoneId zone)
    implements Step {

  @Override
  public boolean makesTypedColumns() {
    return true;
  }

  @Override
  public Reading reading() {
    return Reading.CURRENT_ROWS;
  }

  @Override
  public Unmatched unmatched() {
    return Unmatched.NONE;
  }

  @Override
  public TimeUse timeUse() {
    return TimeUse.waitsFor(inputs);
  }

  @Override
  public void identify(StoredIdentity identity) {
    identity.add("sql", sql.text());
  }

  @Override
  public List<ColumnNeeds> needs(ColumnNeeds result, Supplier<ColumnNeeds> typed) {
    ColumnNeeds needs =
        result
            .and(ColumnNeeds.all(text().hasWildcard() ? Typing.WHERE_CLEAR : Typing.NEVER))
            .andTyped(text().names());
    return Collections.nCopies(inputs.size(), needs);
  }

  @Override
  public BatchForm batch(BatchContext context) {
    List<BatchTable> tables = IntStream.range(0, inputs.size()).mapToObj(context::input).toList();
    return new BatchForm(
        BatchQuery.run(context.name(), this, tables, context.env()),
        "Flink SQL over " + String.join(", ", inputs) + ", in one task; spills to disk");
  }

  @Override
  public LiveForm live(LiveContext context) {
    boolean firstRelease = context.resumesEarlierForm();
    if (firstRelease
        && Stream.of(ExactAggregate.Kind.values()).anyMatch(sum -> text().names(sum.name()))) {
      context.warn(
          "%s goes on with the sums of Tenon 0.1.0, which can wrap around and keep a NaN, until its query is edited or started afresh"
              .formatted(context.step().name()));
    }
    LiveQuery.Planned planned =
        new LiveQuery(
                context.step(),
                this,
                context.inputs(),
                firstRelease ? LiveQuery.Plan.FIRST_RELEASE : LiveQuery.Plan.CURRENT)
            .plan();
    return new LiveForm(
        planned.result(),
        key.isEmpty() ? Recall.NEVER : Recall.FROM_STATE,
        "Flink SQL over " + String.join(", ", inputs) + "; state: whatever its operators keep",
        planned.operators().replacements(),
        firstRelease ? Map.of() : Map.of("plan", planned.operators().stateful().toString()));
  }

  QueryText text() {
    return new QueryText(sql.text());
  }

  /** The result's columns with the key and the time that the user gave. */
  TableSchema withRoles(TableSchema columns) {
    return (time == null ? columns : columns.withTime(time)).withKey(key);
  }
}
