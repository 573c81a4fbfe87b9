package dev.tenon.jobs.pipeline.syntax;

import dev.tenon.operators.asof.AsOfKind;
import dev.tenon.operators.concat.ConcatKind;
import dev.tenon.operators.equi.EquiJoinKind;
import dev.tenon.operators.group.GroupKind;
import dev.tenon.operators.merge.MergeKind;
import dev.tenon.operators.plan.StepKind;
import dev.tenon.operators.resample.ResampleKind;
import dev.tenon.operators.window.WindowKind;
import java.util.List;

/** Every kind of step. Listing one here makes it a section of pipeline files and a command. */
public final class StepKinds {
  public static final List<StepKind> ALL =
      List.of(
          new AsOfKind(),
          new WindowKind(),
          new EquiJoinKind(),
          new MergeKind(),
          new ConcatKind(),
          new ResampleKind(),
          new GroupKind());

  private StepKinds() {}

  public static StepKind named(String name) {
    return ALL.stream().filter(kind -> kind.name().equals(name)).findFirst().orElseThrow();
  }
}
