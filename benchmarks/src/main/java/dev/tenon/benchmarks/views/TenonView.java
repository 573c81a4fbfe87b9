package dev.tenon.benchmarks.views;

import dev.tenon.jobs.live.LiveOptions;
import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.rows.Rows;
import dev.tenon.operators.view.Views;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinKind;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Tenon's left view of the orders and prices. */
public final class TenonView {
  private TenonView() {}

  /** Takes a {@link Setup}. */
  public static void main(String[] arguments) throws Exception {
    Setup setup = Setup.of(arguments);
    StreamExecutionEnvironment env = environment(setup);
    join(MarketSource.open(env), setup);
    setup.measure(env.executeAsync(), setup::measureRate);
  }

  static StreamExecutionEnvironment environment(Setup setup) {
    Configuration settings = LiveOptions.tuning();
    settings.addAll(Views.requiredSettings());
    return setup.environment(settings);
  }

  static void join(MarketSource.Tables tables, Setup setup) {
    EquiJoin spec = EquiJoin.on("ric").how(JoinKind.LEFT).conflate(setup.conflation());
    check(Views.join(LiveStep.named("joined"), tables.orders(), tables.prices(), spec).table());
  }

  static void check(LiveTable view) {
    int width = view.schema().width();
    view.changes()
        .sinkTo(
            new CheckingSink<>(
                change -> {
                  if (change.kind() == Change.Kind.PUT) {
                    Market.get().see(Rows.wrap(change.row(), width));
                  } else if (change.kind() == Change.Kind.DELETE) {
                    Market.get().forget(Rows.wrap(change.row(), width));
                  }
                }));
  }
}
