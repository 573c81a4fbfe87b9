package dev.tenon.benchmarks.views;

import dev.tenon.operators.group.LiveGroup;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.schemas.spec.Group;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Tenon's totals of the orders by trader. */
public final class TenonGroup {
  private TenonGroup() {}

  /** Takes a {@link Setup}. */
  public static void main(String[] arguments) throws Exception {
    Setup setup = Setup.of(arguments);
    StreamExecutionEnvironment env = TenonView.environment(setup);
    Group spec =
        Group.by("trader")
            .aggregate("total", "sum(quantity)")
            .aggregate("most", "max(quantity)")
            .conflate(setup.conflation());
    TenonView.check(
        LiveGroup.of(LiveStep.named("totals"), MarketSource.open(env).orders(), spec).table());
    setup.measure(env.executeAsync(), setup::measureRate);
  }
}
