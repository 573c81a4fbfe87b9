package dev.tenon.benchmarks.asof;

import dev.tenon.jobs.live.LiveOptions;
import dev.tenon.operators.asof.AsOfJoins;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.rows.Rows;
import dev.tenon.schemas.spec.AsOf;
import java.time.Duration;

/**
 * Tenon's side: the operators that a pipeline runs, with watermarks as often as its Kafka source
 * sends them.
 */
public final class TenonAsOf {
  private TenonAsOf() {}

  /** Takes the number of symbols, the state backend and the milliseconds to measure for. */
  public static void main(String[] arguments) throws Exception {
    Contest contest = Contest.of(arguments);
    Tape.Tables tape =
        Tape.open(
            contest.environment(LiveOptions.tuning()), contest.symbols(), Duration.ofMillis(50));
    LiveTable priced =
        AsOfJoins.live(
                LiveStep.named("priced"), tape.trades(), tape.quotes(), AsOf.on("ts").by("ric"))
            .table();
    int width = priced.schema().width();
    contest.run(
        priced
            .changes()
            .filter(
                change ->
                    change.kind() == Change.Kind.PUT
                        && contest.count(Rows.wrap(change.row(), width))));
  }
}
