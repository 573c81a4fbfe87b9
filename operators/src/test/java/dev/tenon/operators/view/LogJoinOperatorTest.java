package dev.tenon.operators.view;

import static dev.tenon.operators.view.IntRows.put;
import static dev.tenon.operators.view.IntRows.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.live.keyed.ChangeKeying;
import dev.tenon.operators.live.keyed.EncodedKey;
import dev.tenon.operators.live.keyed.KeyedChange;
import dev.tenon.schemas.layout.JoinSide;
import dev.tenon.schemas.spec.EquiJoin;
import dev.tenon.schemas.spec.JoinKind;
import java.util.List;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributesBuilder;
import org.apache.flink.streaming.util.KeyedTwoInputStreamOperatorTestHarness;
import org.apache.flink.streaming.util.TwoInputStreamOperatorTestHarness;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LogJoinOperatorTest {
  private static final JoinSides SIDES =
      JoinSides.of(
          "priced",
          table("trades", "trade ric"),
          table("prices", "ric bid", "ric"),
          EquiJoin.on("ric").how(JoinKind.LEFT));
  private static final RecordAttributes LOADED =
      new RecordAttributesBuilder(List.of()).setBacklog(false).build();

  private final Stage<TwoInputStreamOperatorTestHarness<KeyedChange, RowUpdate, Change>> stage =
      new Stage<>(
          (count, index) ->
              SimulatedView.withOutput(
                  Change.TYPE,
                  new KeyedTwoInputStreamOperatorTestHarness<>(
                      new LogJoinOperator(LiveStep.named("priced"), SIDES),
                      KeyedChange::key,
                      RowUpdate::joinKey,
                      EncodedKey.TYPE,
                      Stage.KEY_GROUPS,
                      count,
                      index)));

  @AfterEach
  void close() throws Exception {
    stage.close();
  }

  @Test
  void rowsAndTimeWaitForTheLoadAcrossARestore() throws Exception {
    stage.start(1);
    trade(1, 7);
    price(7, 100);
    trade(2, 7);
    stage.snapshot(1);
    assertThat(task().getOutput()).isEmpty();

    stage.start(1);
    task().processWatermark1(new Watermark(5));
    price(7, 101);
    assertThat(task().getOutput()).isEmpty();
    task().getOperator().processRecordAttributes2(LOADED);
    assertThat(sent()).containsExactly("+[1, 7, 101]", "+[2, 7, 101]");
    assertThat(task().getOutput()).last().isEqualTo(new Watermark(5));
    stage.snapshot(2);
    assertThat(stage.stateSize()).as("the one price").isEqualTo(1);

    stage.start(1);
    trade(3, 7);
    price(7, 102);
    trade(4, 8);
    assertThat(sent()).containsExactly("+[3, 7, 101]", "+[4, 8, null]");
  }

  private void trade(int id, int ric) throws Exception {
    task()
        .processElement1(
            new ChangeKeying(2, SIDES.joinKey(JoinSide.LEFT), false).open().apply(put(id, ric)), 0);
  }

  private void price(int ric, int bid) throws Exception {
    task().processElement2(new UpdateKeying(SIDES, JoinSide.RIGHT).open().apply(put(ric, bid)), 0);
  }

  private TwoInputStreamOperatorTestHarness<KeyedChange, RowUpdate, Change> task() {
    return stage.tasks().get(0);
  }

  private List<String> sent() {
    return IntRows.show(task().extractOutputValues(), SIDES.layout().schema());
  }
}
