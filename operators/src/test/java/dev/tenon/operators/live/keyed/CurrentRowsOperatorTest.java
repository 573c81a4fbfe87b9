package dev.tenon.operators.live.keyed;

import static dev.tenon.operators.view.IntRows.put;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.live.Change;
import dev.tenon.operators.live.LiveStep;
import dev.tenon.operators.view.IntRows;
import dev.tenon.operators.view.SimulatedView;
import dev.tenon.operators.view.Stage;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyEncoder;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.junit.jupiter.api.Test;

class CurrentRowsOperatorTest {
  private static final TableSchema PRICES = IntRows.table("prices", "ric bid", "ric");

  private int resend = 1;
  private final Stage<OneInputStreamOperatorTestHarness<KeyedChange, Change>> stage =
      new Stage<>(
          (count, index) ->
              SimulatedView.withOutput(
                  Change.TYPE,
                  new KeyedOneInputStreamOperatorTestHarness<>(
                      new CurrentRowsOperator(new LiveStep("prices", 1, resend, 0, 0)),
                      KeyedChange::key,
                      EncodedKey.TYPE,
                      Stage.KEY_GROUPS,
                      count,
                      index)));

  @Test
  void aNewConsumerGetsEachRowBeforeItsNews() throws Exception {
    stage.start(1);
    price(7, 100);
    stage.snapshot(1);
    resend = 2;
    stage.start(1);
    price(8, 100);
    price(7, 101);

    assertThat(IntRows.show(stage.tasks().get(0).extractOutputValues(), PRICES))
        .containsExactly("+[8, 100]", "+[7, 100]@2", "+[7, 101]");
    stage.close();
  }

  private void price(int ric, int bid) throws Exception {
    ChangeKeying keying = new ChangeKeying(2, KeyEncoder.of(PRICES, PRICES.keyPositions()), false);
    stage.tasks().get(0).processElement(keying.open().apply(put(ric, bid)), 0);
  }
}
