package dev.tenon.jobs.sql;

import dev.tenon.jobs.pipeline.SqlText;
import dev.tenon.jobs.pipeline.SqlToken;
import dev.tenon.operators.batch.BatchTable;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.plan.BatchContext;
import dev.tenon.operators.plan.BatchForm;
import dev.tenon.operators.plan.ColumnNeeds;
import dev.tenon.operators.plan.LiveContext;
import dev.tenon.operators.plan.LiveForm;
import dev.tenon.operators.plan.Recall;
import dev.tenon.operators.plan.Step;
import dev.tenon.operators.plan.StoredIdentity;
import dev.tenon.operators.plan.TimeUse;
import dev.tenon.operators.view.Views;
import dev.tenon.schemas.text.Typing;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A Flink SQL query over other tables.
 *
 * @param key the columns that identify a result row, if its rows change
 * @param zone the session time zone; null for UTC
 */
public record QueryStep(SqlText sql, List<String> inputs, List<String> key, @Nullable ZoneId zone)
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
    List<SqlToken> tokens = SqlToken.scan(sql.text());
    ColumnNeeds needs =
        result
            .and(ColumnNeeds.all(comparesUnnamedColumns(tokens) ? Typing.ALWAYS : Typing.NEVER))
            .andTyped(tokens.stream().filter(SqlToken::isName).map(SqlToken::text).toList());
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
    LiveQuery.Planned planned = LiveQuery.plan(context.step(), this, context.inputs());
    LiveTable rows = planned.result().table();
    return new LiveForm(
        new LiveResult(
            rows.isChanging() ? Views.current(context.step(), rows) : rows,
            planned.result().rejects()),
        rows.isChanging() ? Recall.FROM_STATE : Recall.NEVER,
        "Flink SQL over " + String.join(", ", inputs) + "; state: whatever its operators keep",
        planned.replacements());
  }

  /** As {@code NATURAL JOIN} and {@code SELECT * .. ORDER BY 2} do. */
  private static boolean comparesUnnamedColumns(List<SqlToken> tokens) {
    boolean star = false;
    int depthOfList = -1;
    for (int i = 1; i < tokens.size(); i++) {
      SqlToken token = tokens.get(i);
      SqlToken before = tokens.get(i - 1);
      star |= token.is("*") && before.is("SELECT", "DISTINCT", ",", ".");
      depthOfList = before.is("BY") ? token.depth() : token.is("SELECT") ? -1 : depthOfList;
      boolean ordinal =
          token.kind() == SqlToken.Kind.NUMBER
              && token.depth() == depthOfList
              && before.is("BY", ",");
      if (token.is("NATURAL") || (star && ordinal)) {
        return true;
      }
    }
    return false;
  }
}
