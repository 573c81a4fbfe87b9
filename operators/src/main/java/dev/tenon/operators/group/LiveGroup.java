package dev.tenon.operators.group;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveResult;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.LiveTable;
import dev.tenon.operators.live.Reject;
import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.live.keyed.KeyingInput;
import dev.tenon.operators.memory.HeapBudget;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.Group;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/** Wires a live group's operators into a job. The result is a changing table keyed by group. */
public final class LiveGroup {
  private LiveGroup() {}

  public static LiveResult of(LiveStep step, LiveTable input, Group spec) {
    if (spec.by().isEmpty()) {
      throw new UserException("a live group needs by, which is the key of its result")
          .hint(
              "for one grand total, select a constant such as \"1 AS total\" in its input, and group by that");
    }
    BoundGroup group = BoundGroup.of(step.name(), input.schema(), spec);
    MemberLayout layout = new MemberLayout(group, spec);
    SingleOutputStreamOperator<MembershipChange> rows =
        KeyingInput.attach(step, "rows", input, layout, KeyingInput.Time.DROPPED);
    DataStream<MembershipChange> deltas =
        !layout.changes()
            ? rows
            : rows.keyBy(MembershipChange::key, EncodedKey.TYPE)
                .transform(
                    step.name() + ": members",
                    MembershipChange.TYPE,
                    new MembersOperator(layout, HeapBudget.CACHE_BYTES))
                .uid(step.uid("members"));
    SingleOutputStreamOperator<Change> groups =
        deltas
            .keyBy(MembershipChange::key, EncodedKey.TYPE)
            .transform(
                step.name() + ": group",
                Change.TYPE,
                new GroupOperator(step, layout, spec.conflation(), HeapBudget.CACHE_BYTES))
            .uid(step.uid("group"));
    return new LiveResult(
        new LiveTable(step.name(), group.result(), groups),
        rows.getSideOutput(Reject.TAG).union(groups.getSideOutput(Reject.TAG)));
  }
}
